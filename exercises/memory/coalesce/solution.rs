//! What counts is where a warp's 32 lanes are at one moment, not where one thread goes next.
//!
//! In a grid-stride loop they take 32 neighbouring samples at every turn: four sectors, all of
//! which is used. With a run each, they were in 32 different sectors.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional, and `out` as long as `samples`.
#[kernel]
pub unsafe fn clip(samples: &[f32], out: Out<f32>) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let threads = (thread::grid_dim_x() * thread::block_dim_x()) as usize;

    for i in (t..samples.len()).step_by(threads) {
        out.write(i, samples[i].clamp(-0.9, 0.9));
    }
}
