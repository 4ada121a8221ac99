//! The kernel for `replay`. It is correct: the fault is on the host.
//!
//! A launch is one round of a game. Children sit in a ring, and each hands half of their sweets,
//! rounded down, to the next.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `after` must be as long as `before`, and not overlap it.
#[kernel]
pub unsafe fn pass_sweets(before: &[u32], after: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < before.len() {
        let giver = (i + before.len() - 1) % before.len();
        after.write(i, before[i] - before[i] / 2 + before[giver] / 2);
    }
}
