//! This kernel gives a photo a quarter turn clockwise. It passed all its tests, which were square,
//! and it shreds every holiday snap. Fix it.
//!
//! ```text
//! 1 2 3        4 1
//! 4 5 6   ->   5 2
//!              6 3
//! ```
//!
//! - `photo` holds `height` rows of `width` pixels, row after row.
//! - `turned` has room for `width` rows of `height` pixels.
//!
//! The launch is two-dimensional, with at least one thread for each pixel of `turned`: x runs along
//! its rows, and y down it.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `turned` must hold `width` × `height` values, and not overlap
/// `photo`.
#[kernel]
pub unsafe fn quarter_turn(photo: &[u32], turned: Out<u32>, width: u32, height: u32) {
    // TODO: somewhere in this function, one side is mistaken for the other.
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < height && row < width {
        let (photo_row, photo_column) = (height - 1 - column, row);
        let pixel = photo[(photo_row * height + photo_column) as usize];
        turned.write((row * height + column) as usize, pixel);
    }
}
