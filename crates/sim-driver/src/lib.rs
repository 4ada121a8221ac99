//! The CUDA driver API, implemented on the simulator.
//!
//! Work runs when it is queued, one call at a time. What a kernel prints, and the error of a
//! kernel that fails, wait for the next synchronisation, as they do on a GPU.

pub mod api;
mod calls;
mod error;
mod observation;
mod pointer;
mod settings;
mod state;
mod stream_order;

pub use api::{observe, take_explanation, take_reports};
pub use settings::{Settings, SettingsError, configure};
pub use simulator::Observation;
