//! `warplab bench`, and the lessons' launches as a benchmark harness wants them.

mod command;
mod contest;
mod contests;
mod harness;
mod show;

pub use command::{command, run};
pub use harness::benchmark;
