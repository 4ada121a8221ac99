//! The Rust variables of a function, and where their values are at each of its instructions.

use crate::formula::Formula;
use crate::signature::Layout;

/// A `let` or a parameter. A function that was inlined twice has two of each.
#[derive(Debug, Clone, PartialEq)]
pub struct Local {
    pub name: String,
    pub rust_type: String,
    pub layout: Layout,
    /// The Rust function that declares it, and the line.
    pub function: String,
    pub line: u32,
    /// How many inlined calls of the user's functions lie between it and the PTX function.
    pub depth: u32,
    pub is_parameter: bool,
}

/// Where some of a variable's bytes are.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Piece<R> {
    pub offset: u64,
    pub bytes: u64,
    /// Whether the formula gives the generic address of the bytes, and not the bytes.
    pub is_in_memory: bool,
    pub formula: Formula<R>,
}
