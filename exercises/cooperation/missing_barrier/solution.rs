//! Shared memory that is used again needs two barriers a round.
//!
//! One keeps the reads after this round's writes. The other keeps them before the next round's.
//! The second is easy to forget, because its hazard runs from the end of the loop back to the top.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

const MOST_BULBS: usize = 128;

/// # Safety
///
/// Launch a block for each wreath, with a thread for each bulb, up to [`MOST_BULBS`]. `after` must
/// be as long as `before`.
#[kernel]
pub unsafe fn twinkle(before: &[u32], after: Out<u32>, ticks: u32) {
    let wreath = checked_shared![u32; MOST_BULBS];
    let bulbs = thread::block_dim_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let left = (t + bulbs - 1) % bulbs;
    let right = (t + 1) % bulbs;

    let mut colour = before[i];
    for _ in 0..ticks {
        wreath.write(t, colour);
        // Without this, a thread could read a neighbour's colour before it is there.
        thread::sync_threads();
        colour = wreath.read(left) ^ wreath.read(right);
        // Without this, a quick thread could show its next colour while a neighbour has yet to read
        // this one.
        thread::sync_threads();
    }
    after.write(i, colour);
}
