//! A barrier is for the whole block, so it belongs where every thread passes.
//!
//! A guest who eats nothing has no need to wait, but others need to wait for that guest's dish.
//! A barrier may stand inside an `if` only when all the block's threads agree on the condition.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const MOST_GUESTS: usize = 128;

/// # Safety
///
/// Launch a block for each table, with a thread for each guest, up to [`MOST_GUESTS`]. `hungry` and
/// `plates` must be as long as `dishes`.
#[kernel]
pub unsafe fn potluck(dishes: &[u32], hungry: &[u32], plates: *mut u32) {
    let table = shared![u32; MOST_GUESTS];
    let guests = thread::block_dim_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // SAFETY: `t` is in range, and each thread has an element of its own.
    unsafe { table.write(t, dishes[i]) };
    // Without this, a guest could reach for a dish that is not on the table yet.
    thread::sync_threads();

    let mut plate = 0;
    if hungry[i] != 0 {
        // SAFETY: both are in range, and were written before the barrier.
        plate = unsafe { table.read(t) + table.read(guests - 1 - t) };
    }
    // SAFETY: `i` is in range, and no other thread has the same one.
    unsafe { *plates.add(i) = plate };
}
