//! The threads share out their block's slots in shared memory, and one of them reserves them all.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch a thread for each guest at least. `drum` must have room for every ticket, and `filled`
/// must point to 0.
#[kernel]
pub unsafe fn fill_drum(bought: &[u32], drum: Out<u32>, filled: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let (total, start) = (checked_shared![u32; 1], checked_shared![u32; 1]);
    let is_leader = thread::thread_idx_x() == 0;
    if is_leader {
        total.write(0, 0);
    }
    // Without this, a thread could add to a total that has yet to be cleared.
    thread::sync_threads();
    let tickets = bought.get(i).copied().unwrap_or(0);
    let offset = Atomics::new(total).add(0, tickets);
    // Without this, the leader could read a total that others have yet to add to.
    thread::sync_threads();
    if is_leader {
        start.write(0, filled.add(0, total.read(0)));
    }
    // Without this, a thread could read the start before it is written.
    thread::sync_threads();
    let first = start.read(0) + offset;
    for slot in first..first + tickets {
        drum.write(slot as usize, i as u32);
    }
}
