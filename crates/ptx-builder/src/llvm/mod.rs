//! LLVM behind owning types. No raw pointer leaves this module.
//!
//! A [`Context`] owns everything made in it, and the other types borrow it. The one way to destroy
//! a value before that is to delete it or to run passes, which need the [`Module`] exclusively.
//! So every reference that a type holds is live, and the safety comments say what else a call needs.

mod access;
mod api;
mod context;
mod copies;
mod flow;
mod instruction;
mod module;
mod offsets;
mod opcode;
mod origin;
mod raw;
mod symbols;
mod value;

pub use access::{Atomic, Operation, Ordering};
pub use context::{Context, Llvm, Result};
pub use instruction::{Call, Callee, Instruction, Line};
pub use module::{Machine, Module};
pub use origin::Origin;
pub use value::{Function, Global, Linkage, Value};

/// LLVM's numbers for the GPU's address spaces.
pub mod space {
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
}
