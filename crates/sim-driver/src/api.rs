//! Every function of [`cuda_api::for_each_function`], with its C arguments and status.

#![allow(
    non_snake_case,
    clippy::too_many_arguments,
    reason = "the names and arguments are CUDA's"
)]

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, Mutex, PoisonError};

use cuda_api::{Status, status};
use sim_report::LaunchReport;
use simulator::Observation;

use crate::error::{Error, Result};
use crate::observation::Reports;
use crate::pointer::Argument;
use crate::state::Driver;

static DRIVER: LazyLock<Mutex<Driver>> = LazyLock::new(|| {
    let driver = Driver {
        reports: Reports::from_env(),
        ..Driver::default()
    };
    driver.memory.track_writes(driver.reports.observation.check);
    Mutex::new(driver)
});

thread_local! {
    static EXPLANATION: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Why this thread's latest failing call failed, if there is more to say than its status.
pub fn take_explanation() -> Option<String> {
    EXPLANATION.try_with(RefCell::take).ok().flatten()
}

/// Chooses what later launches are observed for, in place of the environment. Only buffers that
/// are allocated while checking is on are checked for reads before writes.
pub fn observe(observation: Observation) {
    let mut driver = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    (driver.reports.observation, driver.reports.are_collected) = (observation, true);
    driver.memory.track_writes(observation.check);
}

/// What the observed launches since the last call did: one report for each kernel.
pub fn take_reports() -> Vec<LaunchReport> {
    std::mem::take(
        &mut DRIVER
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .reports
            .collected,
    )
}

fn call(name: &str, body: impl FnOnce(&mut Driver) -> Result) -> Status {
    let mut driver = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    let works_before_init = matches!(
        name,
        "cuInit" | "cuDriverGetVersion" | "cuGetErrorName" | "cuGetErrorString"
    );
    let result = if driver.devices.is_empty() && !works_before_init {
        Err(status::NOT_INITIALIZED.into())
    } else {
        let broke = |_| {
            Err(Error::new(
                status::UNKNOWN,
                format!(
                    "the simulator itself broke in {name}; this is a bug in Warplab, not in your program"
                ),
            ))
        };
        catch_unwind(AssertUnwindSafe(|| body(&mut driver))).unwrap_or_else(broke)
    };
    // The program's own code runs without the lock, in case it calls back in.
    let callback = driver.callback.take();
    drop(driver);
    if let Some(callback) = callback {
        callback();
    }
    result.map_or_else(fail, |()| status::SUCCESS)
}

fn fail(error: Error) -> Status {
    // This fails only while the thread is ending, when nobody is left to ask.
    let _ = EXPLANATION.try_with(|explanation| explanation.replace(error.explanation));
    error.status
}

macro_rules! delegate {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// The arguments are what NVIDIA's driver API reference asks for.
        pub unsafe fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller's promise.
            $(let $parameter = unsafe { $parameter.wrap() };)*
            call(stringify!($name), |driver| driver.$name($($parameter),*))
        }
    )*};
}
cuda_api::for_each_function!(delegate);
