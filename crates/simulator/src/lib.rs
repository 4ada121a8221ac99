//! Runs PTX on the CPU, a warp at a time.
//!
//! [`Module::load`] resolves every name and type once and leaves compact instructions on numbered
//! registers. [`Launch::run`] spreads the blocks over the cores and executes each instruction for
//! 32 lanes at once, under a mask. Every memory access is bounds-checked.

mod alu;
pub mod card;
mod decode;
mod execute;
mod lanes;
mod launch;
mod legal;
pub mod memory;
mod module;
mod names;
mod observe;
mod panic_message;
mod program;
mod registers;
pub mod texture;

pub use launch::{Launch, Limits, Outcome, Refusal, Shape};
pub use module::{Kernel, LoadError, Module, Parameter};
pub use observe::{Footprint, Intent, Observation, Observed};
