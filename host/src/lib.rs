//! The lessons, and the `warplab` command that runs them.
//!
//! Start with [`lessons`]: each is ordinary `cust` code. The rest of the crate keeps timing, tables
//! and argument parsing out of their way, and they reach it through a [`Lab`].

mod bench;
mod benchmark;
mod cli;
mod doctor;
mod error;
mod file;
pub mod format;
mod lab;
mod lesson;
pub mod lessons;
pub mod parse;
mod pictures;
mod report;
mod run;
mod signals;
mod size;
mod texture;
mod typed;

pub use benchmark::{TimedKernel, benchmark};
pub use cli::main;
pub use error::{Error, Result};
pub use lab::{Lab, Time};
pub use lesson::{Chapter, Entry, Lesson};
pub use report::{Counter, Run};
pub use size::{Shape, Size};
pub use verification::{input, poison, verify};

use verification::{cores, redirect};
