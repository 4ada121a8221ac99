//! Standard output, which we share with whatever kernels print.

use std::fmt::Display;
use std::io::{self, Write};
use std::ptr;

use crate::{Error, Result};

const STDOUT: libc::c_int = 1;
const STDERR: libc::c_int = 2;

pub fn print(text: impl Display) -> Result<()> {
    flush();
    writeln!(io::stdout(), "{text}").map_err(unwritable)
}

pub fn unwritable(error: io::Error) -> Error {
    Error::Input(format!("cannot write to standard output: {error}"))
}

/// Sends whatever `work` prints to standard error. NVIDIA's driver prints through C's `stdout`, so
/// this has to be done to the file descriptor.
pub fn diverted_to_stderr<T>(work: impl FnOnce() -> T) -> T {
    flush();
    // SAFETY: these calls only rearrange descriptors, and descriptor 1 stays open throughout.
    let original = unsafe {
        let original = libc::dup(STDOUT);
        libc::dup2(STDERR, STDOUT);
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

fn flush() {
    // A failure shows again at the next write, which reports it.
    let _ = io::stdout().flush();
    // SAFETY: a null stream means every stream.
    unsafe { libc::fflush(ptr::null_mut()) };
}
