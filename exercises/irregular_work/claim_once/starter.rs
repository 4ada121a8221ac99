//! A rumour goes round a school: whoever heard it yesterday tells all their friends today. That is
//! one level of a breadth-first search. Every access to `heard` is atomic, and yet a pupil can join
//! tomorrow's queue twice. Fix it.
//!
//! - `starts`, `friends`: whom each pupil tells, as compressed sparse rows.
//! - `tellers`: today's queue of pupils.
//! - `heard`: the day on which each pupil first heard it, or `NOT_YET`. Those who first hear it now
//!   must get `today`.
//! - `next`: where those pupils go, once each, from slot 0 and in any order.
//! - `count`: starts at 0, and must end as their number.
//!
//! Launch: blocks of 64 threads, enough for a thread for each teller.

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
        // TODO: let only one thread find that this is news to the friend.
        // SAFETY: `day` is in `heard`, and every access to it is atomic.
        if unsafe { atomic::load(day) } == NOT_YET {
            // SAFETY: as above.
            unsafe { atomic::store(day, today) };
            next.write(count.add(0, 1) as usize, friend);
        }
    }
}
