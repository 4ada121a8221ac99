//! Wrong: the lanes swap totals through shared memory, and count on running in step.
//!
//! A shuffle waits for its lanes. A volatile access waits for nobody.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each diner at least. `bills` must be as long as
/// `orders`.
#[kernel]
pub unsafe fn table_bill(orders: &[u32], bills: *mut u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let totals = shared![u32; 64];
    let t = thread::thread_idx_x() as usize;
    let mut total = if i < orders.len() { orders[i] } else { 0 };
    for distance in [1, 2, 4, 8, 16] {
        // SAFETY: none. Both are in range, but nothing orders one lane's write and another's read.
        unsafe {
            totals.ptr(t).write_volatile(total);
            total += totals.ptr(t ^ distance).read_volatile();
        }
    }
    if i < orders.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *bills.add(i) = total };
    }
}
