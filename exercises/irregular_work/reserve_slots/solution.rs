//! An atomic addition returns what the counter held before. So adding 3 and getting 10 back
//! reserves slots 10, 11 and 12: the next thread to come gets 13, whoever that is.
//!
//! The slots are then this thread's alone, and plain stores can fill them. The order of the runs is
//! the order in which the threads reached the counter, which may differ from launch to launch.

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
        let tickets = bought[i];
        let first = filled.add(0, tickets);
        for slot in first..first + tickets {
            drum.write(slot as usize, i as u32);
        }
    }
}
