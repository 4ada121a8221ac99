//! The CUDA driver API, implemented on the simulator.
//!
//! Work runs when it is queued, one call at a time. What a kernel prints, and the error of a
//! kernel that fails, wait for the next synchronisation, as they do on a GPU.

pub mod api;
mod calls;
mod error;
mod pointer;
mod settings;
mod state;

pub use api::take_explanation;
pub use settings::{Settings, SettingsError, configure};
