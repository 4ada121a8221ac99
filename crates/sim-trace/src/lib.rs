//! Tells where a value came from, by *dynamic slicing*.
//!
//! The [`Recorder`] logs each instruction of each warp, and the host's copies between launches. A
//! [`Recording`] is then read backwards from one element. What that element still depends on is
//! *live*: an instruction that wrote something live is part of its story, and makes live what it read.
//!
//! It follows data, and apart from that the indices of loads and stores. It does not follow control:
//! a value that only decided a branch is in no story. Data is followed by 32-bit words, so bytes that
//! were loaded as one word all count.

mod in_flight;
mod inputs;
mod live;
mod log;
mod recorder;
mod slice;
mod steps;
mod target;

pub use log::{Focus, Recording};
pub use recorder::Recorder;
pub use slice::Telling;
pub use target::Target;
