//! The simulator as a stand-alone `libcuda.so.1`. It never forwards to another driver.

use std::env;
use std::io::Write;
use std::sync::LazyLock;

use cuda_api::{Status, status};
use sim_driver::{Error, Settings, SimDriver};

static DRIVER: LazyLock<SimDriver> =
    LazyLock::new(|| SimDriver::new(Settings::default().with_variables(|name| env::var_os(name))));

/// A program written for NVIDIA's driver sees only a status, so the reason goes to stderr.
fn explained(result: Result<(), Error>) -> Status {
    let Err(error) = result else {
        return status::SUCCESS;
    };
    if let Some(explanation) = error.explanation {
        // With stderr closed there is nobody to tell.
        let _ = writeln!(std::io::stderr(), "warplab: {explanation}");
    }
    error.status
}

macro_rules! export {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        /// # Safety
        /// The arguments are what NVIDIA's driver API reference asks for.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller's promise.
            explained(unsafe { DRIVER.$name($($parameter),*) })
        }
    )*};
}
cuda_api::for_each_function!(export);
