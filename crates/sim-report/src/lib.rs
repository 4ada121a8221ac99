//! What the simulator saw a kernel do, as data, and how to show it.

mod finding;
mod launch;

pub use finding::{Finding, Kind, Location, Site, ThreadId};
pub use launch::{AccessKind, AccessSample, BranchSample, Counters, LaunchReport, LineProfile};
