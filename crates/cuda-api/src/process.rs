//! What a library that stands for the driver needs of the process around it.

use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, Write};

/// Prints a line on standard error. Unlike `eprintln!` it cannot panic, which inside a C function
/// would abort the program.
pub fn tell(message: impl Display) {
    // With stderr closed there is nobody to tell.
    let _ = io::stderr().write_all(format!("warplab: {message}\n").as_bytes());
}

/// Has `function` called when the program ends normally.
pub fn at_exit(function: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> c_int;
    }
    atexit(function);
}
