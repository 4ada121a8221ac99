//! The device's side: what each thread does.

#![no_std]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// `out = a * x + y`: thread `i` of the grid works out element `i`.
///
/// # Safety
///
/// The launch must be one-dimensional, so that no two threads have the same `i`. `out` must
/// overlap neither input.
#[kernel]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &[f32], out: Out<f32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < x.len() {
        out.write(i, a * x[i] + y[i]);
    }
}
