//! This darkroom develops a photo in three baths: it brightens it, removes the haze, and inverts
//! it. Each bath is a pass through global memory, and the arithmetic is nearly free beside that.
//! Get the same print with a third of the traffic.
//!
//! - `negative` holds the pixels, from 0 to 255.
//! - `print` has room for as many.
//! - `haze` is how much to take off each.
//!
//! The launch is one-dimensional, and may have far fewer threads than there are pixels.
//!
//! Budget, for 10,000 pixels, which fill 1,250 sectors: 1,500 sectors loaded, and 1,500 stored.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

const WHITE: u32 = 255;

fn brighten(pixel: u32) -> u32 {
    (2 * pixel).min(WHITE)
}

fn remove_haze(pixel: u32, haze: u32) -> u32 {
    pixel.saturating_sub(haze)
}

fn invert(pixel: u32) -> u32 {
    WHITE - pixel
}

/// # Safety
///
/// The launch must be one-dimensional. `print` must be as long as `negative`, and not overlap it.
#[kernel]
pub unsafe fn develop(negative: &[u32], print: Out<u32>, haze: u32) {
    let first = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;

    // TODO: load each pixel once, and store it once.
    let mut i = first;
    while i < negative.len() {
        print.write(i, brighten(negative[i]));
        i += stride;
    }

    let mut i = first;
    while i < negative.len() {
        print.write(i, remove_haze(print.read(i), haze));
        i += stride;
    }

    let mut i = first;
    while i < negative.len() {
        print.write(i, invert(print.read(i)));
        i += stride;
    }
}
