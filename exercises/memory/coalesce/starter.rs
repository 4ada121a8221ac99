//! This kernel clips a sound's samples to ±0.9, with fewer threads than samples. It is right, and it
//! shares out the work as you would among a CPU's cores: a run of neighbours for each thread.
//!
//! Memory comes in sectors of 32 bytes, and 4,096 samples fill 512 of them. Get the sectors loaded,
//! and those stored, down to 600 each.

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

    // TODO: change which samples a thread takes.
    let run = samples.len().div_ceil(threads);
    for i in t * run..samples.len().min((t + 1) * run) {
        out.write(i, samples[i].clamp(-0.9, 0.9));
    }
}
