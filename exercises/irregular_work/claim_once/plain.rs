//! Tests and marks with no atomics at all.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

/// The day of a pupil who has not heard.
const NOT_YET: u32 = 0;

/// # Safety
///
/// Launch a thread for each teller at least. `next` must have room for all who hear today, and
/// `count` must point to 0.
#[kernel]
pub unsafe fn spread_rumour(
    starts: &[u32],
    friends: &[u32],
    tellers: &[u32],
    heard: Out<u32>,
    next: Out<u32>,
    count: Atomics<u32>,
    today: u32,
) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i >= tellers.len() {
        return;
    }

    let teller = tellers[i] as usize;
    for &friend in &friends[starts[teller] as usize..starts[teller + 1] as usize] {
        if heard.read(friend as usize) == NOT_YET {
            heard.write(friend as usize, today);
            next.write(count.add(0, 1) as usize, friend);
        }
    }
}
