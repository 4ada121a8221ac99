//! What the simulator saw a kernel do, as data, and how to show it.

mod finding;

pub use finding::{Finding, Kind, Location, Site, ThreadId};
