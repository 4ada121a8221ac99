//! The kernel for `copies`. It is correct: your part is on the host.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `scores` must be as long as `points`, and not overlap it.
#[kernel]
pub unsafe fn add_round(points: &[u32], scores: *mut u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < points.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *scores.add(i) += points[i] };
    }
}
