//! Moves the queue to a counter in shared memory, where the lanes still take turns.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each pixel at least. `right` must be as long as
/// `left`, `places` must have room for every difference, and `count` must point to 0.
#[kernel]
pub unsafe fn spot_differences(left: &[u32], right: &[u32], places: Out<u32>, count: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let (total, first) = (checked_shared![u32; 1], checked_shared![u32; 1]);
    let is_leader = thread::thread_idx_x() == 0;
    if is_leader {
        total.write(0, 0);
    }
    // Without this, a thread could add to a total that has yet to be cleared.
    thread::sync_threads();
    let differs = i < left.len() && left[i] != right[i];
    let rank = differs.then(|| Atomics::new(total).add(0, 1));
    // Without this, the leader could read a total that others have yet to add to.
    thread::sync_threads();
    if is_leader {
        first.write(0, count.add(0, total.read(0)));
    }
    // Without this, a thread could read the first slot before it is written.
    thread::sync_threads();
    if let Some(rank) = rank {
        places.write((first.read(0) + rank) as usize, i as u32);
    }
}
