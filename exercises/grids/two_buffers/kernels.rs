//! The kernel for `two-buffers`. It is correct: the fault is on the host.
//!
//! A launch is one minute of a forest fire. A tree catches from the cell above, below or beside it.
//! Any other cell, such as a pond or a fire, stays as it is.

use cuda_std::{kernel, thread};

const TREE: u32 = 0;
const FIRE: u32 = 1;

/// # Safety
///
/// The launch must not use z. `after` must hold `width` × `height` values, and not overlap
/// `before`.
#[kernel]
pub unsafe fn spread(before: &[u32], after: *mut u32, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column >= width || row >= height {
        return;
    }

    let i = (row * width + column) as usize;
    let down = width as usize;
    let is_near_fire = (column > 0 && before[i - 1] == FIRE)
        || (column + 1 < width && before[i + 1] == FIRE)
        || (row > 0 && before[i - down] == FIRE)
        || (row + 1 < height && before[i + down] == FIRE);
    let catches = before[i] == TREE && is_near_fire;
    // SAFETY: the cell is in the forest, and no other thread has it.
    unsafe { *after.add(i) = if catches { FIRE } else { before[i] } };
}
