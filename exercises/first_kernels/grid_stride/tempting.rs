//! The stride is one block instead of the whole grid. Every count is right, but each block walks
//! on through the strings of the blocks after it: the work is repeated, and the writes race.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `lit` must be as long as `strings`, and not overlap it.
#[kernel]
pub unsafe fn count_lights(strings: &[u32], lit: Out<u32>) {
    let mut i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    while i < strings.len() {
        lit.write(i, strings[i].count_ones());
        i += thread::block_dim_x() as usize;
    }
}
