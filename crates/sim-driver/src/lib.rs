//! The CUDA driver API, implemented on the simulator.
//!
//! Work runs when it is queued, one call at a time. What a kernel prints, and the error of a
//! kernel that fails, wait for the next synchronisation, as they do on a GPU.
//!
//! A [`SimDriver`] is a value. The crates that export the C functions each keep one, and read the
//! environment for it.

mod api;
mod calls;
mod error;
mod observation;
mod pointer;
mod reports;
mod settings;
mod state;
mod stream_order;
mod verdict;

pub use api::SimDriver;
pub use error::Error;
pub use observation::{Check, Observation, allowable};
pub use reports::Reports;
pub use settings::{DEVICES_VARIABLE, Settings, SettingsError};
