//! Goes back to the counter for every ticket.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch a thread for each guest at least. `drum` must have room for every ticket, and `filled`
/// must point to 0.
#[kernel]
pub unsafe fn fill_drum(bought: &[u32], drum: Out<u32>, filled: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < bought.len() {
        for _ in 0..bought[i] {
            drum.write(filled.add(0, 1) as usize, i as u32);
        }
    }
}
