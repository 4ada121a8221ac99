//! The machinery of `cargo xtask learn`. It knows no exercise: [`main`] is given the course.
//!
//! An answer is compiled, and then tried in a process of its own, since a kernel's fault ends all
//! use of the device. There the exercise's judge puts it through a [`Trial`].

mod cli;
mod compile;
mod desk;
mod exercise;
mod judge;
mod missing;
mod page;
mod progress;
mod show;
mod student;
mod trial;
mod verdict;
mod verify;
mod watch;

pub use cli::main;
pub use exercise::{Chapter, Course, Exercise, Judge, Task};
pub use sim_report::Kind;
pub use trial::{Result, Stop, Trial, preside};
pub use verdict::Reason;
