//! The loop is gone: the launch supplies a thread for each `i`.

use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch one block, with a thread for each value. `out` must be as long as `values`.
#[kernel]
pub unsafe fn add_ten(values: &[u32], out: *mut u32) {
    let i = thread::thread_idx_x() as usize;
    // SAFETY: `i` is in range, and no other thread has the same one.
    unsafe { *out.add(i) = values[i] + 10 };
}
