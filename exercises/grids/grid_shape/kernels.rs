//! The kernel for `grid-shape`. It is correct: the fault is on the host.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must not use z. `table` must hold `width` × `height` values.
#[kernel]
pub unsafe fn times_table(table: *mut u32, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < width && row < height {
        // SAFETY: the cell is in the table, and no other thread has it.
        unsafe { *table.add((row * width + column) as usize) = (row + 1) * (column + 1) };
    }
}
