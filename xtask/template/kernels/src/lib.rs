//! The device's side: what each thread does.

#![no_std]

use cuda_std::{kernel, thread};

/// `out = a * x + y`: thread `i` of the grid works out element `i`.
///
/// # Safety
///
/// The launch must be one-dimensional. `out` must be as long as `x`, and overlap neither input.
#[kernel]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &[f32], out: *mut f32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < x.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *out.add(i) = a * x[i] + y[i] };
    }
}
