//! Keys as four digits in base 256, and where the keys with each digit begin.
//!
//! A radix sort orders the keys by one digit at a time, from the lowest. How many keys have a digit
//! does not depend on their order, so one reading of the input counts for all four passes.

use cuda_ext::warp::WARP_SIZE;
use cuda_ext::{atomic, shared, Atomics, Out};
use cuda_std::{kernel, thread};

use super::BLOCK;
use crate::collective::{block_scan, MOST_WARPS};

/// The bits in a digit.
pub const BITS: u32 = 8;
/// The digits of a key, and so the passes of a sort.
pub const PLACES: usize = (u32::BITS / BITS) as usize;
/// The values that a digit can have. A block has a thread for each.
pub const DIGITS: usize = 1 << BITS;
const _: () = assert!(DIGITS == BLOCK);

const LANES: usize = WARP_SIZE as usize;
/// How many keys a thread fetches before it waits for any.
const BATCH: usize = 16;

/// Digit number `place` of `key`, from the lowest.
#[inline(always)]
pub fn digit(key: u32, place: u32) -> usize {
    (key >> (place * BITS)) as usize % DIGITS
}

/// Adds to `totals[place * DIGITS + d]` how many keys have the digit `d` in that place.
///
/// It is [`histogram`](crate::histogram)'s tuned kernel, four times over. The shared counts have a
/// column for each bank, and column `c` counts place `c % 4`. The lanes start at different columns
/// and move on together, so no two are ever in one bank.
///
/// # Safety
///
/// Launch any number of blocks of [`BLOCK`] threads, along x. `totals` must not overlap `keys`.
#[kernel]
pub unsafe fn sort_count_digits(keys: &[u32], totals: Atomics<u32>) {
    let counts = shared![u32; DIGITS, LANES];
    let t = thread::thread_idx_x() as usize % BLOCK;
    // This thread's row, starting at a bank of its own.
    let columns = || (0..LANES).map(|k| (t + k) % LANES);
    // SAFETY: each thread has a row of its own.
    columns().for_each(|column| unsafe { counts.write(t, column, 0) });
    // Without this, a count could be added before it is cleared.
    thread::sync_threads();

    let count = |key: u32| {
        for column in columns().take(PLACES) {
            let d = digit(key, (column % PLACES) as u32);
            // SAFETY: it is in the table, which only atomics use between the barriers.
            unsafe { atomic::add(counts.ptr(d, column), 1) };
        }
    };
    let stride = thread::grid_dim_x() as usize * BLOCK * BATCH;
    let mut start = thread::block_idx_x() as usize * BLOCK * BATCH;
    while let Some(batch) = keys.get(start..).and_then(|rest| rest.get(..BLOCK * BATCH)) {
        let batch: [u32; BATCH] = core::array::from_fn(|k| batch[k * BLOCK + t]);
        batch.into_iter().for_each(count);
        start += stride;
    }
    // The end may cut one batch short.
    for i in (start + t..keys.len()).step_by(BLOCK) {
        count(keys[i]);
    }
    // Without this, a row could be added up while other threads are still counting.
    thread::sync_threads();

    for place in 0..PLACES {
        let copies = (0..LANES / PLACES).map(|k| (t + k) * PLACES % LANES + place);
        // SAFETY: all counting came before the barrier.
        let total = copies.map(|column| unsafe { counts.read(t, column) }).sum();
        totals.add(place * DIGITS + t, total);
    }
}

/// Turns each digit's total into its start: the number of keys with a lower digit in that place.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each of the [`PLACES`].
#[kernel]
pub unsafe fn sort_find_starts(totals: Out<u32>) {
    let i = thread::block_idx_x() as usize * DIGITS + thread::thread_idx_x() as usize;
    let total = totals.read(i);
    // SAFETY: every thread is here, and the scratch is new.
    let sums = unsafe { block_scan(total, shared![u32; MOST_WARPS]) };
    totals.write(i, sums.running - total);
}
