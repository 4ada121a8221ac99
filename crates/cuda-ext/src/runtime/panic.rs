//! Panics: the driver prints the message, file, line, block and thread, and the launch fails.
//!
//! Nothing is formatted at run time, since that would give every kernel that indexes a slice a
//! stack frame and a thousand lines of PTX. The link step inlines each way of panicking down to one
//! call of [`__cuda_ext_panic`], and then writes out its message. For the simulator it adds a
//! comment that names the registers which hold the values.

use core::fmt::Debug;
use core::panic::{Location, PanicInfo, PanicMessage};

/// Reports a panic and stops the kernel.
///
/// # Safety
///
/// `file` must be a C string. `message` must be the start of a string literal or of a
/// `format_args!` template, which the link step replaces by a C string.
#[unsafe(no_mangle)]
#[inline(never)]
#[cold]
unsafe extern "C" fn __cuda_ext_panic(message: *const u8, file: *const u8, line: u32) -> ! {
    // SAFETY: all three strings end in NUL, and their characters are one byte wide.
    unsafe {
        cuda_std::io::__assertfail(message, file, line, c"panic".as_ptr().cast(), 1);
        core::arch::nvptx::trap()
    }
}

fn fail(message: *const u8, location: &Location) -> ! {
    // SAFETY: every caller in this file passes a literal or a template.
    unsafe {
        __cuda_ext_panic(
            message,
            location.file_as_c_str().as_ptr().cast(),
            location.line(),
        )
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    // SAFETY: in the one release that the builder accepts, a message is a reference to
    // `fmt::Arguments`, whose first word points to the literal or the template.
    let text = unsafe { *core::mem::transmute::<PanicMessage, &*const u8>(info.message()) };
    fail(text, info.location().unwrap_or(Location::caller()))
}

// The link step calls the following in place of `core`'s functions of the same names, whose
// messages would say little without their values.

#[unsafe(export_name = "__cuda_ext_panic_bounds_check")]
#[track_caller]
fn panic_bounds_check(_index: usize, _len: usize) -> ! {
    fail("index out of bounds".as_ptr(), Location::caller())
}

#[unsafe(export_name = "__cuda_ext_slice_index_fail")]
#[track_caller]
fn slice_index_fail(_start: usize, _end: usize, _len: usize) -> ! {
    fail("range out of bounds".as_ptr(), Location::caller())
}

#[unsafe(export_name = "__cuda_ext_expect_failed")]
#[track_caller]
fn expect_failed(message: &str) -> ! {
    fail(message.as_ptr(), Location::caller())
}

#[unsafe(export_name = "__cuda_ext_unwrap_failed")]
#[track_caller]
fn unwrap_failed(message: &str, _error: &dyn Debug) -> ! {
    fail(message.as_ptr(), Location::caller())
}
