//! How fast does data reach the device, and can the wait be hidden?
//!
//! This lesson happens on the host. It needs only a kernel whose length can be set, to time and to
//! run beside the copies.

use cuda_std::{kernel, thread};

/// Thread `i` takes element `i` through `rounds` steps of x ← x · `multiplier` + 1, wrapping.
///
/// The multiplier is a parameter so that the compiler cannot merge several steps into one.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `input`, and not overlap it.
#[kernel]
pub unsafe fn transfers_stir(input: &[u32], output: *mut u32, multiplier: u32, rounds: u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < input.len() {
        let mut x = input[i];
        for _ in 0..rounds {
            x = x.wrapping_mul(multiplier).wrapping_add(1);
        }
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = x };
    }
}
