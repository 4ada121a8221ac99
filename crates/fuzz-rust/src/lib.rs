//! Sets random Rust kernels against the same code on the CPU.
//!
//! [`generate`] makes a [`Function`] and its inputs from a seed, [`run_on_cpu`] fills in what it
//! should return, and a [`Fuzzer`] builds many of them as one module of kernels, launches each, and
//! returns a [`Finding`] for each that differs.

mod cpu;
mod finding;
mod function;
mod fuzzer;
mod generate;
mod inputs;
mod module;
mod rules;
mod scalar;
pub mod worker;

pub use cpu::run_on_cpu;
pub use finding::Finding;
pub use function::{Function, Variable};
pub use fuzzer::{Fuzzer, Missing};
pub use generate::generate;
pub use module::Module;
pub use scalar::Scalar;
