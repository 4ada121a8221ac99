//! Traces chosen blocks of a launch, line by line, for the report's stepper.

mod matrices;
mod memory;
mod operations;
mod steps;
mod tables;
mod tracer;
mod variables;

pub use tracer::{Tracer, Tracing};
