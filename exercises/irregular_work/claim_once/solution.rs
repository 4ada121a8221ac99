//! Two atomic steps are not one. Between a thread's load and its store, another could make the same
//! test. A compare-and-swap does both at once: of all the threads that try it on a pupil, just one
//! gets `NOT_YET` back, and only that one queues the pupil.
//!
//! An exchange would pick one thread too, but it would overwrite the day of those who heard
//! earlier.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{atomic, Atomics, Out};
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
        assert!((friend as usize) < heard.len());
        // SAFETY: the friend is in range.
        let day = unsafe { heard.as_mut_ptr().add(friend as usize) };
        // SAFETY: `day` is in `heard`, and every access to it is atomic.
        if unsafe { atomic::compare_and_swap(day, NOT_YET, today) } == NOT_YET {
            next.write(count.add(0, 1) as usize, friend);
        }
    }
}
