//! An index is always `row * (the length of a row) + column`, and each picture has a length of its
//! own: `width` for the photo, and `height` once it is turned. The photo was being read with the
//! turned picture's.
//!
//! In a square the two are equal, so always test on a shape that is not one, both ways up. Or
//! name each length once, as in `cuda_ext::View2D::new(photo, width)`, and let the view multiply.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `turned` must hold `width` × `height` values, and not overlap
/// `photo`.
#[kernel]
pub unsafe fn quarter_turn(photo: &[u32], turned: Out<u32>, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < height && row < width {
        let (photo_row, photo_column) = (height - 1 - column, row);
        let pixel = photo[(photo_row * width + photo_column) as usize];
        turned.write((row * height + column) as usize, pixel);
    }
}
