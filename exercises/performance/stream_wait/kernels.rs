//! The kernel for `stream-wait`. It is correct: the fault is on the host.
//!
//! Every party gets three slices for each guest, and one for luck.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `slices` must be as long as `guests`, and not overlap it.
#[kernel]
pub unsafe fn slice_pizza(guests: &[u32], slices: *mut u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < guests.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *slices.add(i) = 3 * guests[i] + 1 };
    }
}
