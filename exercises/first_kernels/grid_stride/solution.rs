//! A grid-stride loop: a thread takes the string at its own index, then steps over the strings of
//! all the other threads to its next.
//!
//! ```text
//! string   0  1  2  3  4  5  6  7  8  9       (2 blocks of 2 threads)
//! thread   0  1  2  3  0  1  2  3  0  1
//! ```
//!
//! The loop's condition is the guard too. Giving each thread a run of consecutive strings would
//! count them just as well, but a warp would then read from 32 distant places at every step.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `lit` must be as long as `strings`, and not overlap it.
#[kernel]
pub unsafe fn count_lights(strings: &[u32], lit: Out<u32>) {
    let mut i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    while i < strings.len() {
        lit.write(i, strings[i].count_ones());
        i += stride;
    }
}
