//! A block's own histogram has three phases, with a barrier between each and the next: clear, count
//! and use.
//!
//! The data chooses the bin, so any number of threads may want the same one, and counting must be
//! atomic. There are more bins than threads, so even the clearing is a loop.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Atomics, Out};
use cuda_std::{kernel, thread};

const BLOCK: usize = 128;
const DAYS: usize = 366;

/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each school. `birthdays` and `twins` must hold `pupils`
/// values for each, and every birthday must be below [`DAYS`].
#[kernel]
pub unsafe fn birthday_twins(birthdays: &[u32], pupils: usize, twins: Out<u32>) {
    let calendar = checked_shared![u32; DAYS];
    let t = thread::thread_idx_x() as usize;
    // This school's pupils are those from `first` to `first + pupils`.
    let first = thread::block_idx_x() as usize * pupils;
    for day in (t..DAYS).step_by(BLOCK) {
        calendar.write(day, 0);
    }
    // Without this, a thread could count into a day that is then cleared.
    thread::sync_threads();

    for i in (first + t..first + pupils).step_by(BLOCK) {
        Atomics::new(calendar).add(birthdays[i] as usize, 1);
    }
    // Without this, a thread could look up a day before everyone born on it has been counted.
    thread::sync_threads();

    for i in (first + t..first + pupils).step_by(BLOCK) {
        twins.write(i, calendar.read(birthdays[i] as usize) - 1);
    }
}
