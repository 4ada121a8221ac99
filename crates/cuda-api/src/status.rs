//! The status codes that driver functions return, with their names and meanings.

use std::ffi::CStr;

/// `CUresult`: [`SUCCESS`] or the reason for a failure.
pub type Status = i32;

/// The call did what was asked.
pub const SUCCESS: Status = 0;

macro_rules! errors {
    ($($name:ident = $code:literal, $description:literal;)*) => {
        $(
            #[doc = $description]
            pub const $name: Status = $code;
        )*

        /// The name that `cuda.h` gives a status, such as `CUDA_ERROR_INVALID_VALUE`.
        pub fn name(status: Status) -> Option<&'static CStr> {
            match status {
                SUCCESS => Some(c"CUDA_SUCCESS"),
                $($name => c_string(concat!("CUDA_ERROR_", stringify!($name), "\0")),)*
                _ => None,
            }
        }

        /// What a status means, as a short phrase.
        pub fn description(status: Status) -> Option<&'static CStr> {
            match status {
                SUCCESS => Some(c"no error"),
                $($name => c_string(concat!($description, "\0")),)*
                _ => None,
            }
        }
    };
}

/// The usual cause of [`CONTEXT_IS_DESTROYED`], and its remedy.
pub const KEEP_THE_CONTEXT: &str = "this thread's current context has been destroyed or released. With `cust`, that happens when its value is dropped, so give it a name: `let _context = cust::quick_init()?;`";

/// Whether `status` is only the answer to what `function` asks, and no failure.
pub fn is_answer(function: &str, status: Status) -> bool {
    status == NOT_READY && matches!(function, "cuStreamQuery" | "cuEventQuery")
}

fn c_string(text: &'static str) -> Option<&'static CStr> {
    CStr::from_bytes_with_nul(text.as_bytes()).ok()
}

errors! {
    INVALID_VALUE = 1, "an argument is out of range";
    OUT_OF_MEMORY = 2, "out of memory";
    NOT_INITIALIZED = 3, "the driver has not been initialised";
    DEINITIALIZED = 4, "the driver is shutting down";
    STUB_LIBRARY = 34, "the library is the toolkit's stub, not a driver";
    DEVICE_UNAVAILABLE = 46, "the device is busy or unavailable";
    NO_DEVICE = 100, "there is no CUDA device";
    INVALID_DEVICE = 101, "there is no device with that number";
    DEVICE_NOT_LICENSED = 102, "the device is not licensed";
    INVALID_IMAGE = 200, "the module is not PTX or a binary that this device can load";
    INVALID_CONTEXT = 201, "no valid context is current on this thread";
    MAP_FAILED = 205, "the memory could not be mapped";
    ALREADY_MAPPED = 208, "the memory is already mapped";
    NO_BINARY_FOR_GPU = 209, "the module has no code for this device";
    NOT_MAPPED = 211, "the memory is not mapped";
    ECC_UNCORRECTABLE = 214, "the device's memory reported an uncorrectable error";
    UNSUPPORTED_LIMIT = 215, "the device does not have that limit";
    CONTEXT_ALREADY_IN_USE = 216, "another thread is using the context";
    PEER_ACCESS_UNSUPPORTED = 217, "these devices cannot reach each other's memory";
    INVALID_PTX = 218, "the PTX could not be compiled";
    JIT_COMPILER_NOT_FOUND = 221, "the driver's PTX compiler is not installed";
    UNSUPPORTED_PTX_VERSION = 222, "the PTX is newer than the driver";
    JIT_COMPILATION_DISABLED = 223, "the driver's PTX compiler is switched off";
    INVALID_SOURCE = 300, "the kernel's source is invalid";
    FILE_NOT_FOUND = 301, "the file was not found";
    SHARED_OBJECT_SYMBOL_NOT_FOUND = 302, "a symbol could not be linked";
    SHARED_OBJECT_INIT_FAILED = 303, "a shared object could not be initialised";
    OPERATING_SYSTEM = 304, "a call to the operating system failed";
    INVALID_HANDLE = 400, "the handle is not valid";
    ILLEGAL_STATE = 401, "the object is not in a state that allows this";
    NOT_FOUND = 500, "there is no symbol with that name";
    NOT_READY = 600, "the work has not finished yet";
    ILLEGAL_ADDRESS = 700, "a kernel accessed memory that it does not own";
    LAUNCH_OUT_OF_RESOURCES = 701, "the launch needs more registers or threads than a block can have";
    LAUNCH_TIMEOUT = 702, "a kernel ran for too long and was stopped";
    PEER_ACCESS_ALREADY_ENABLED = 704, "peer access is already enabled";
    PEER_ACCESS_NOT_ENABLED = 705, "peer access is not enabled";
    PRIMARY_CONTEXT_ACTIVE = 708, "the primary context is already active";
    CONTEXT_IS_DESTROYED = 709, "the context has been destroyed";
    ASSERT = 710, "a kernel panicked or failed an assertion";
    HOST_MEMORY_ALREADY_REGISTERED = 712, "the host memory is already registered";
    HOST_MEMORY_NOT_REGISTERED = 713, "the host memory is not registered";
    HARDWARE_STACK_ERROR = 714, "a kernel overflowed or corrupted its stack";
    ILLEGAL_INSTRUCTION = 715, "a kernel ran an illegal instruction";
    MISALIGNED_ADDRESS = 716, "a kernel accessed a misaligned address";
    INVALID_ADDRESS_SPACE = 717, "a kernel used an address in the wrong memory space";
    INVALID_PC = 718, "a kernel jumped to an invalid address";
    LAUNCH_FAILED = 719, "a kernel failed while running";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, "the cooperative launch has too many blocks";
    NOT_PERMITTED = 800, "the operation is not permitted";
    NOT_SUPPORTED = 801, "the operation is not supported";
    SYSTEM_NOT_READY = 802, "the system's GPU services are not running yet";
    SYSTEM_DRIVER_MISMATCH = 803, "the driver's library and kernel module differ in version";
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804, "this device cannot use the forward-compatible driver";
    STREAM_CAPTURE_UNSUPPORTED = 900, "the call is not allowed while a stream is being captured";
    STREAM_CAPTURE_INVALIDATED = 901, "an earlier error has spoilt the capture";
    STREAM_CAPTURE_MERGE = 902, "the call would join two separate captures";
    STREAM_CAPTURE_UNMATCHED = 903, "the capture began in another stream";
    STREAM_CAPTURE_UNJOINED = 904, "a stream that the capture forked to has not been joined";
    STREAM_CAPTURE_ISOLATION = 905, "captured work would wait for work outside the capture";
    STREAM_CAPTURE_IMPLICIT = 906, "the default stream would wait for a stream that is being captured";
    CAPTURED_EVENT = 907, "the event was recorded in a capture";
    STREAM_CAPTURE_WRONG_THREAD = 908, "the capture began on another thread";
    TIMEOUT = 909, "the wait timed out";
    UNKNOWN = 999, "the driver reported an internal error";
}
