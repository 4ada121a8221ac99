//! How can threads make running sums, when each depends on all before it?
//!
//! ```text
//! for i in 0..n { sum += values[i]; sums[i] = sum }
//! ```
//!
//! This is an inclusive scan: 3 1 4 1 5 becomes 3 4 8 9 14. The values are `u32`s, and sums wrap.
//!
//! Cut the array into tiles. A tile can be scanned by itself, and then lacks just one number: the
//! sum of everything before it. The variants differ in how that number reaches it.
//!
//! Read them in this order: `one_block`, `launches` (with `runs`), `single_pass` (with `look_back`),
//! `tuned`.

mod launches;
pub(crate) mod look_back;
mod one_block;
mod runs;
mod single_pass;
pub mod tuned;

pub use launches::{scan_add_offsets, scan_tiles};
pub use one_block::scan_one_block;
pub use single_pass::scan_single_pass;

/// Threads in a block.
pub const BLOCK: usize = 512;
/// How many neighbouring values a thread takes, once there is more than one block.
const RUN: usize = 8;
/// How many values such a block takes.
pub const TILE: usize = BLOCK * RUN;
