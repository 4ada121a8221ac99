//! How do thousands of threads sort one array?
//!
//! The keys are `u32`s, and end in ascending order. Every method here makes passes over the whole
//! array, and differs in how many, and in how well a pass uses the memory.
//!
//! Read them in this order: [`bitonic`], [`merge`], then the radix sorts: [`digits`], [`tile`],
//! [`radix`], [`one_sweep`].

pub mod bitonic;
pub mod digits;
pub mod merge;
pub mod one_sweep;
pub mod radix;
pub mod tile;

/// Threads in a block, for every kernel.
pub const BLOCK: usize = 256;
