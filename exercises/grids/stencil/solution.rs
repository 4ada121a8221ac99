//! A stencil: each thread writes one element, from the neighbourhood of that element in the input.
//! Neighbourhoods overlap, which is harmless since nobody writes the input.
//!
//! The 3 × 3 window is trimmed to the board, in rows and in columns separately, so the edges and
//! the corners need no cases of their own. `saturating_sub` keeps 0 − 1 from wrapping round.
//!
//! The views work out `row * width + column`, and panic if the column lies beyond the row's end.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Out, Out2D, View2D};
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `counts` must hold `width` × `height` values, and not overlap
/// `mines`.
#[kernel]
pub unsafe fn count_mines(mines: &[u32], counts: Out<u32>, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column >= width || row >= height {
        return;
    }

    let (mines, counts) = (View2D::new(mines, width), Out2D::new(counts, width));
    let mut count = 0;
    for r in row.saturating_sub(1)..(row + 2).min(height) {
        for c in column.saturating_sub(1)..(column + 2).min(width) {
            if (r, c) != (row, column) {
                count += mines.read(r, c);
            }
        }
    }
    counts.write(row, column, count);
}
