//! The `cu*` symbols that `cust` links against.

use cuda_api::{Status, for_each_function, status};

use crate::selection::{self, SelectError, Selection};
use crate::{Failure, calls, failure};

macro_rules! export {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller meets the driver API's obligations for this function.
            dispatch(stringify!($name), |driver| unsafe { calls::$name(driver, $($parameter),*) })
        }
    )*};
}
for_each_function!(export);

fn dispatch(function: &str, call: impl FnOnce(&Selection) -> Result<(), Failure>) -> Status {
    match selection::current() {
        Ok(driver) => match call(driver) {
            Ok(()) => status::SUCCESS,
            Err(Failure {
                status,
                explanation,
            }) => fail(function, status, explanation),
        },
        Err(error @ SelectError::NoGpu(_)) => {
            fail(function, status::NO_DEVICE, Some(error.to_string()))
        }
        Err(error @ SelectError::Setting(_)) => {
            fail(function, status::INVALID_VALUE, Some(error.to_string()))
        }
    }
}

#[cold]
fn fail(function: &str, status: Status, explanation: Option<String>) -> Status {
    if !status::is_answer(function, status) {
        failure::record(function, status, explanation);
    }
    // `cust` receives the status as a Rust enum of CUDA 11.4's codes, which can hold no other.
    match status {
        1..=8 | 34 | 100..=102 | 200..=202 | 205..=224 | 300..=304 | 400 | 401 | 500 | 600 => {
            status
        }
        700..=705 | 708..=720 | 800..=809 | 900..=911 => status,
        _ => status::UNKNOWN,
    }
}
