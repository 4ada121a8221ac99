//! The [`Verdict`] on an answer, and the [`Trial`] that a judge of host code puts one through.
//!
//! A host-side answer is linked with its judge and this crate, so this crate stays small.

mod measure;
mod trial;
mod verdict;

pub use measure::{Measure, SHARE_THE_WORK};
pub use sim_report::Kind;
pub use trial::{MOST_TO_SHUFFLE, Result, SEEDS, Stop, Trial, observe, preside};
pub use verdict::{Budget, Failure, Reason, Verdict};
