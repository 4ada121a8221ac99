//! Set up a game of Minesweeper. For every square, count the mines on the eight squares around it.
//! The square's own mine does not count, and there are none beyond the edges of the board.
//!
//! ```text
//! 1 0 0 0        0 2 1 1
//! 0 0 1 0   ->   1 2 0 1
//! 0 0 0 0        0 1 1 1
//! ```
//!
//! - `mines` holds `height` rows of `width` squares, row after row: 1 for a mine, and 0 for none.
//! - `counts` has room for a board of the same shape.
//!
//! The launch is two-dimensional, with x along the rows and at least one thread for each square.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Out, Out2D, View2D};
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `counts` must hold `width` × `height` values, and not overlap
/// `mines`.
#[kernel]
pub unsafe fn count_mines(mines: &[u32], counts: Out<u32>, width: u32, height: u32) {
    // TODO: count the mines around this thread's square.
}
