//! Sends standard output elsewhere for a while. NVIDIA's driver prints through C's `stdout`, so this
//! has to be done to the file descriptor.

use std::ffi::CStr;
use std::io::{self, Write};
use std::ptr;

use libc::c_int;

const STDOUT: c_int = 1;
const STDERR: c_int = 2;
const NULL_DEVICE: &CStr = if cfg!(windows) { c"NUL" } else { c"/dev/null" };

/// Sends whatever `work` prints to standard error.
pub fn to_stderr<T>(work: impl FnOnce() -> T) -> T {
    to(STDERR, work)
}

/// Discards whatever `work` prints.
pub fn to_nowhere<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the name is a C string.
    let nowhere = unsafe { libc::open(NULL_DEVICE.as_ptr(), libc::O_WRONLY) };
    let result = to(nowhere, work);
    // SAFETY: nothing else owns the descriptor.
    unsafe { libc::close(nowhere) };
    result
}

/// Writes out what Rust and C are holding back.
pub fn flush() {
    // A failure shows again at the next write, which reports it.
    let _ = io::stdout().flush();
    // SAFETY: a null stream means every stream.
    unsafe { libc::fflush(ptr::null_mut()) };
}

fn to<T>(descriptor: c_int, work: impl FnOnce() -> T) -> T {
    flush();
    // SAFETY: these calls only rearrange descriptors, and descriptor 1 stays open throughout.
    let original = unsafe {
        let original = libc::dup(STDOUT);
        libc::dup2(descriptor, STDOUT);
        original
    };
    let result = work();
    flush();
    // SAFETY: as above, and nothing else owns `original`.
    unsafe {
        libc::dup2(original, STDOUT);
        libc::close(original);
    }
    result
}
