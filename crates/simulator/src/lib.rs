//! Runs PTX on the CPU, a warp at a time.
//!
//! `sim-loader` makes a [`Module`], whose [`program`] is compact instructions on numbered registers.
//! [`Simulator::launch`] spreads the blocks over the cores and executes each instruction for 32 lanes at
//! once, under a mask. Every memory access is bounds-checked.

pub mod alu;
pub mod card;
mod describe;
mod execute;
mod gauge;
mod launch;
mod lengths;
pub mod load_error;
mod locals;
pub mod memory;
mod module;
mod names;
pub mod observers;
mod panic_advice;
pub mod panic_message;
mod profile;
pub mod program;
pub mod registers;
mod schedules;
mod simulator;
mod snapshot;
pub mod tensor_ops;
pub mod texture;
pub mod variables;
mod view;

pub use card::Card;
pub use execute::{Extent, Rehearsal, Rehearsed};
pub use gauge::{Gauge, LaunchProgress};
pub use launch::{Launch, Limits, Refusal, Report, Settings};
pub use load_error::LoadError;
pub use module::{Contact, Kernel, Module};
pub use program::Parameter;
pub use sim_events::{Footprint, HostWork, Intent, Observed, Observer, Region, Shape};
pub use simulator::Simulator;
