//! The global index is worked out twice: from x for the column, and from y for the row. Memory has
//! one dimension, in which a row begins `row * width` pixels in.
//!
//! Blocks can overhang the right edge and the bottom, and each needs its own guard. Testing the
//! index against `photo.len()` would not do: a column past the right edge is a pixel of the next
//! row.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `mirrored` must hold `width` × `height` values, and not overlap
/// `photo`.
#[kernel]
pub unsafe fn mirror(photo: &[u32], mirrored: Out<u32>, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < width && row < height {
        let row_start = row * width;
        let pixel = photo[(row_start + width - 1 - column) as usize];
        mirrored.write((row_start + column) as usize, pixel);
    }
}
