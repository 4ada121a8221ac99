//! How can threads make running sums, when each depends on all before it?
//!
//! ```text
//! for i in 0..n { sum += values[i]; sums[i] = sum }
//! ```
//!
//! This is an inclusive scan: 3 1 4 1 5 becomes 3 4 8 9 14. The values are `u32`s, and sums wrap.
//!
//! Cut the array into tiles. A tile can be scanned by itself, and then lacks just one number: the
//! sum of everything before it. The variants differ in how that number reaches it.

use cuda_ext::warp::{lane_id, warp_vote_ballot, FULL_MASK, WARP_SIZE};
use cuda_ext::{atomic, shared};
use cuda_std::{kernel, thread};

use crate::collective::{block_scan, warp_sum, MOST_WARPS};
use crate::words::Word4;

/// Threads in a block.
pub const BLOCK: usize = 512;
/// How many neighbouring values a thread takes, once there is more than one block.
const RUN: usize = 8;
/// How many values such a block takes.
pub const TILE: usize = BLOCK * RUN;

/// One block walks along the array, and carries the sum so far from each stretch to the next.
///
/// Within a stretch, each thread adds the element 1 to its left, then 2, then 4… After each round
/// an element holds the sum of twice as many values. Only one multiprocessor has any work.
///
/// # Safety
///
/// Launch one block of [`BLOCK`] threads. `sums` must be as long as `values`, and not overlap it.
#[kernel]
pub unsafe fn scan_one_block(values: &[u32], sums: *mut u32) {
    let cache = shared![u32; BLOCK];
    let t = thread::thread_idx_x() as usize;
    let (mut start, mut carry) = (0, 0_u32);
    while start < values.len() {
        let i = start + t;
        let mut sum = values.get(i).copied().unwrap_or(0);
        // SAFETY: each thread has an element of its own, and nobody is reading.
        unsafe { cache.write(t, sum) };

        let mut distance = 1;
        while distance < BLOCK {
            // Or a thread could read its neighbour's element before it is written.
            thread::sync_threads();
            if t >= distance {
                // SAFETY: it is in range, and nobody writes between these two barriers.
                sum = sum.wrapping_add(unsafe { cache.read(t - distance) });
            }
            // Or a thread could overwrite its element before its neighbour has read it.
            thread::sync_threads();
            // SAFETY: each thread has an element of its own, and nobody is reading.
            unsafe { cache.write(t, sum) };
            distance *= 2;
        }
        if i < values.len() {
            // SAFETY: `i` is in range, and no other thread has the same one.
            unsafe { *sums.add(i) = carry.wrapping_add(sum) };
        }

        // Or a thread could read the stretch's total before it is written.
        thread::sync_threads();
        // SAFETY: nobody writes between these two barriers.
        carry = carry.wrapping_add(unsafe { cache.read(BLOCK - 1) });
        // Or the next stretch could overwrite the total before everyone has read it.
        thread::sync_threads();
        start += BLOCK;
    }
}

/// Several launches, part one: each block scans its own tile, and notes the tile's total.
///
/// The host then has the totals scanned in the same way, and launches [`scan_add_offsets`]. Every
/// multiprocessor works now, but the whole array is read and written twice.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each [`TILE`] values. `sums` must be as long as
/// `values`, both on 16-byte boundaries. `totals` must hold a value for each block. None may overlap.
#[kernel]
pub unsafe fn scan_tiles(values: &[u32], sums: *mut u32, totals: *mut u32) {
    let (tile, t) = (
        thread::block_idx_x() as usize,
        thread::thread_idx_x() as usize,
    );
    let start = tile * TILE + t * RUN;
    // SAFETY: every thread is here, with a run of its own. Each block has a total of its own.
    unsafe {
        let (run, total) = scan_tile(load_run(values.as_ptr(), values.len(), start));
        store_run(sums, values.len(), start, run, 0);
        if t == 0 {
            *totals.add(tile) = total;
        }
    }
}

/// Several launches, part two: each tile but the first adds the sum of the tiles before it.
///
/// # Safety
///
/// Launch as for [`scan_tiles`]. `sums` must hold `len` values, start on a 16-byte boundary, and
/// not overlap `running_totals`.
#[kernel]
pub unsafe fn scan_add_offsets(running_totals: &[u32], sums: *mut u32, len: usize) {
    let (tile, t) = (
        thread::block_idx_x() as usize,
        thread::thread_idx_x() as usize,
    );
    let start = tile * TILE + t * RUN;
    if tile > 0 {
        let offset = running_totals[tile - 1];
        // SAFETY: each thread has a run of its own.
        unsafe { store_run(sums, len, start, load_run(sums, len, start), offset) };
    }
}

/// A single pass: each block keeps its scanned tile in registers while it learns its offset from
/// the blocks before it. The array is read and written once, as in a plain copy.
///
/// Blocks wait for each other here, and they may start in any order. So a block takes its tile from
/// a counter, not from its index. Any tile it waits for then belongs to a block already running.
///
/// # Safety
///
/// Launch as for [`scan_tiles`], with the same `values` and `sums`. `posts` must hold a 0 for each
/// block, and `tickets` must point to 0. No two buffers may overlap.
#[kernel]
pub unsafe fn scan_single_pass(values: &[u32], sums: *mut u32, posts: *mut u64, tickets: *mut u32) {
    let (ticket, offset) = (shared![u32; 1], shared![u32; 1]);
    let t = thread::thread_idx_x() as usize;
    if t == 0 {
        // SAFETY: the counter is only used atomically, and only this thread writes `ticket`.
        unsafe { ticket.write(0, atomic::add(tickets, 1)) };
    }
    // Or a thread could read the ticket before it is written.
    thread::sync_threads();
    // SAFETY: it was written before the barrier.
    let tile = unsafe { ticket.read(0) } as usize;

    let start = tile * TILE + t * RUN;
    // SAFETY: every thread is here, and `start` is a multiple of the run's length.
    let (run, total) = unsafe { scan_tile(load_run(values.as_ptr(), values.len(), start)) };

    if t < WARP_SIZE as usize {
        // SAFETY: the whole first warp is here. Only thread 0 writes this tile's post and `offset`.
        unsafe {
            // Posting before looking back lets later tiles go on without waiting for this one.
            if t == 0 {
                posts.add(tile).write_volatile(OWN_TOTAL | u64::from(total));
            }
            let before = look_back(posts, tile);
            if t == 0 {
                let running = u64::from(before.wrapping_add(total));
                posts.add(tile).write_volatile(RUNNING_TOTAL | running);
                offset.write(0, before);
            }
        }
    }
    // Or a thread could read the offset before it is written.
    thread::sync_threads();
    // SAFETY: the offset was written before the barrier, and each thread has a run of its own.
    unsafe { store_run(sums, values.len(), start, run, offset.read(0)) };
}

// A tile's post has a sum in its low half, and says what kind in its high half. The two travel in
// one 64-bit access, so nobody can see the one without the other, and no fence is needed.
/// The tile has posted nothing yet.
const NOTHING: u64 = 0;
/// The sum is of this tile alone.
const OWN_TOTAL: u64 = 1 << 32;
/// The sum is of this tile and all before it.
const RUNNING_TOTAL: u64 = 1 << 33;

/// The sum of all tiles before `tile`, in lane 0.
///
/// The warp reads 32 posts at a time, nearest first, and adds them up as far as the first running
/// total. This is the "decoupled look-back" of Merrill and Garland.
///
/// # Safety
///
/// All 32 lanes must call. Every earlier tile must have a post, and a block that has started.
#[inline(always)]
unsafe fn look_back(posts: *const u64, tile: usize) -> u32 {
    let lane = lane_id();
    let (mut before, mut distance) = (0_u32, lane as usize + 1);
    loop {
        // Before the first tile, the running total is 0.
        let mut post = if distance > tile {
            RUNNING_TOTAL
        } else {
            NOTHING
        };
        while post == NOTHING {
            // SAFETY: it is an earlier tile's post. Were the read not volatile, the compiler could
            // make it just once, and this loop would never end.
            post = unsafe { posts.add(tile - distance).read_volatile() };
        }
        // SAFETY: all 32 lanes are here.
        let finished = unsafe { warp_vote_ballot(FULL_MASK, post & RUNNING_TOTAL != 0) };
        let counts = lane <= finished.trailing_zeros();
        // SAFETY: all 32 lanes are here.
        before = before.wrapping_add(unsafe { warp_sum(if counts { post as u32 } else { 0 }) });
        // The lanes all got the same ballot, so they leave together.
        if finished != 0 {
            return before;
        }
        distance += WARP_SIZE as usize;
    }
}

/// Turns each thread's run into running sums from the start of the tile, and gives the tile's total.
///
/// A thread scans its own run with a plain loop. Only the runs' totals need the block's help.
///
/// # Safety
///
/// Every thread of the block must call, and only once.
#[inline(always)]
unsafe fn scan_tile(mut run: [u32; RUN]) -> ([u32; RUN], u32) {
    for k in 1..RUN {
        run[k] = run[k].wrapping_add(run[k - 1]);
    }
    let own = run[RUN - 1];
    // SAFETY: every thread is here, and the scratch is new.
    let block = unsafe { block_scan(own, shared![u32; MOST_WARPS]) };
    let before = block.running.wrapping_sub(own);
    (run.map(|sum| sum.wrapping_add(before)), block.total)
}

/// The [`RUN`] values from `start` on, with zeros for any past the end. A whole run takes two loads.
///
/// # Safety
///
/// `array` must hold `len` values and start on a 16-byte boundary. `start` must be a multiple of
/// [`RUN`], and no other thread may write this run.
#[inline(always)]
unsafe fn load_run(array: *const u32, len: usize, start: usize) -> [u32; RUN] {
    let mut run = [0; RUN];
    if start + RUN <= len {
        for k in 0..RUN / 4 {
            // SAFETY: the four values are in range and aligned.
            let Word4(four) = unsafe { *array.add(start + 4 * k).cast() };
            run[4 * k..][..4].copy_from_slice(&four);
        }
    } else {
        for (k, value) in run.iter_mut().enumerate() {
            if start + k < len {
                // SAFETY: it is in range.
                *value = unsafe { *array.add(start + k) };
            }
        }
    }
    run
}

/// Writes `run` from `start` on, with `offset` added to each value, stopping at the array's end.
///
/// # Safety
///
/// As for [`load_run`], and no other thread may read this run either.
#[inline(always)]
unsafe fn store_run(array: *mut u32, len: usize, start: usize, run: [u32; RUN], offset: u32) {
    let run = run.map(|sum| sum.wrapping_add(offset));
    if start + RUN <= len {
        for k in 0..RUN / 4 {
            let four = Word4([run[4 * k], run[4 * k + 1], run[4 * k + 2], run[4 * k + 3]]);
            // SAFETY: the four values are in range and aligned.
            unsafe { *array.add(start + 4 * k).cast() = four };
        }
    } else {
        for (k, &value) in run.iter().enumerate() {
            if start + k < len {
                // SAFETY: it is in range.
                unsafe { *array.add(start + k) = value };
            }
        }
    }
}
