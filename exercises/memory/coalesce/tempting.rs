//! Coalesced, but it takes only whole turns of the grid, and so drops the last samples.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional, and `out` as long as `samples`.
#[kernel]
pub unsafe fn clip(samples: &[f32], out: *mut f32) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let threads = (thread::grid_dim_x() * thread::block_dim_x()) as usize;

    for turn in 0..samples.len() / threads {
        let i = turn * threads + t;
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *out.add(i) = samples[i].clamp(-0.9, 0.9) };
    }
}
