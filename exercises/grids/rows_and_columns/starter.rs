//! The writing on your T-shirt is backwards in this selfie. Mirror the photo, left to right:
//!
//! ```text
//! 1 2 3        3 2 1
//! 4 5 6   ->   6 5 4
//! ```
//!
//! - `photo` holds `height` rows of `width` pixels, row after row.
//! - `mirrored` has room for a picture of the same shape.
//!
//! Blocks and the grid are two-dimensional: x runs along a row, and y down the picture. The grid is
//! rounded up both ways, so there is at least one thread for each pixel.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `mirrored` must hold `width` × `height` values, and not overlap
/// `photo`.
#[kernel]
pub unsafe fn mirror(photo: &[u32], mirrored: Out<u32>, width: u32, height: u32) {
    // TODO: find this thread's row and column, and fill in that pixel of `mirrored`.
}
