//! The CUDA driver API, implemented on the simulator.
//!
//! It takes one call at a time. What a kernel prints, the error of a kernel that fails, and whatever
//! else the host could see of the work, wait for the next synchronisation, as they may on a GPU.
//!
//! A [`SimDriver`] is a value. The crates that export the C functions each keep one, and read the
//! environment for it.

mod api;
mod assembly;
mod calls;
mod capture;
mod cards;
mod clashes;
mod error;
mod estimation;
mod function;
mod host_code;
mod kernel_run;
mod link;
mod objects;
mod observation;
mod pointer;
mod queue;
mod reports;
mod resources;
mod settings;
mod state;
mod stream_order;
mod transfer;
mod verdict;
mod work;

pub use api::SimDriver;
pub use calls::allocation::NEW_BYTE;
pub use cards::{DEFAULT_CARD, card, tensor_cores};
pub use error::Error;
pub use estimation::{Estimator, Sampling};
pub use observation::{Check, Observation, allowable};
pub use ptx_assembler::Record;
pub use reports::Reports;
pub use settings::{DEVICES_VARIABLE, ESTIMATE_VARIABLE, Settings, SettingsError};
pub use sim_stepper::Tracing;
pub use sim_trace::{Focus, Recording, Target};
pub use simulator::LaunchProgress;
