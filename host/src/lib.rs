//! The lessons.
//!
//! Start with [`lessons`]: each is plain `cust` code. [`course`] runs them, and checks their results.

pub mod course;
pub mod lessons;

use std::process::ExitCode;

use course_pictures as pictures;
pub use lab::report::Run;
pub use lab::{Chapter, Counter, Entry, Error, Lab, Lesson, Result, Shape, Size, Time, variants};
pub use lab_verify::{cores, input, poison, verify};
pub use util_text::{format, parse};

/// Runs the command line of this process, offering the lessons of `course`.
pub fn main(course: &[Chapter]) -> ExitCode {
    let embedded = cli::Embedded {
        files: include!(concat!(env!("OUT_DIR"), "/sources.rs")),
        registers: include_str!("../../kernels/ptx/registers.txt"),
    };
    cli::main(course, embedded)
}
