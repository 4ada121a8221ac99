//! The kernel that `launch-shape` launches. It is correct as it is.

use cuda_std::{kernel, thread};

/// Thread `i` of the grid halves value `i`. Threads beyond the last value do nothing.
///
/// # Safety
///
/// The launch must be one-dimensional, and `out` as long as `values`.
#[kernel]
pub unsafe fn halve(values: &[f32], out: *mut f32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < values.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *out.add(i) = values[i] / 2.0 };
    }
}
