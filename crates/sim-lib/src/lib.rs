//! The simulator as a stand-alone `libcuda.so.1`. It never forwards to another driver.

mod lookup;

use std::env;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

use cuda_api::process::{at_exit, tell};
use cuda_api::{Status, status};
use sim_driver::{Error, Settings, SimDriver};

static DRIVER: LazyLock<SimDriver> = LazyLock::new(|| {
    at_exit(name_missing_wait);
    SimDriver::new(Settings::default().with_variables(|name| env::var_os(name)))
});

extern "C" fn name_missing_wait() {
    DRIVER.missing_wait().into_iter().for_each(tell);
}

/// A program written for NVIDIA's driver sees only a status, so the reason goes to stderr.
fn explained(function: &str, result: Result<(), Error>) -> Status {
    let Err(error) = result else {
        return status::SUCCESS;
    };
    if !status::is_answer(function, error.status) {
        tell(format_args!("`{function}` failed: {}", error.explanation));
    }
    error.status
}

macro_rules! export {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        /// The address of the function that is exported as `symbol`.
        fn exported(symbol: &str) -> Option<*const c_void> {
            Some(match symbol {
                $(stringify!($name) => $name as *const c_void,)*
                "cuGetProcAddress" => cuGetProcAddress as *const c_void,
                "cuGetProcAddress_v2" => cuGetProcAddress_v2 as *const c_void,
                "cuGetExportTable" => cuGetExportTable as *const c_void,
                _ => return None,
            })
        }
    $(
        /// # Safety
        /// The arguments are what NVIDIA's driver API reference asks for.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> Status {
            // SAFETY: the caller's promise.
            explained(stringify!($name), unsafe { DRIVER.$name($($parameter),*) })
        }
    )*};
}
cuda_api::for_each_function!(export);

/// How NVIDIA's bindings find every other function. They ask for all that they know, so one that
/// is missing is no mistake, and gets no message.
///
/// # Safety
/// `name` is null or a C string, and each other pointer is null or valid for a write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGetProcAddress_v2(
    name: *const c_char,
    function: *mut *const c_void,
    version: c_int,
    _flags: u64,
    outcome: *mut c_int,
) -> Status {
    if name.is_null() || function.is_null() {
        return explained(
            "cuGetProcAddress",
            Err(Error::invalid(
                "the name or the pointer for the result is null",
            )),
        );
    }
    // SAFETY: the caller's promise.
    unsafe {
        let name = CStr::from_ptr(name).to_string_lossy();
        let found = lookup::symbols(&name, version)
            .iter()
            .find_map(|symbol| exported(symbol));
        function.write(found.unwrap_or_default());
        if !outcome.is_null() {
            // `CUdriverProcAddressQueryResult`: 1 is "not found".
            outcome.write(found.is_none().into());
        }
    }
    status::SUCCESS
}

/// CUDA 11's form, in which a missing function is an error.
///
/// # Safety
/// As for [`cuGetProcAddress_v2`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGetProcAddress(
    name: *const c_char,
    function: *mut *const c_void,
    version: c_int,
    flags: u64,
) -> Status {
    let mut is_missing = 0;
    // SAFETY: the caller's promise.
    let status = unsafe { cuGetProcAddress_v2(name, function, version, flags, &mut is_missing) };
    if is_missing == 0 {
        status
    } else {
        status::NOT_FOUND
    }
}

/// The way to the private functions of NVIDIA's driver. NVRTC asks, and does without, so this too
/// gets no message.
///
/// # Safety
/// `table` is null or valid for a write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuGetExportTable(
    table: *mut *const c_void,
    _id: *const [u8; 16],
) -> Status {
    if !table.is_null() {
        // SAFETY: the caller's promise.
        unsafe { table.write(std::ptr::null()) };
    }
    status::NOT_SUPPORTED
}
