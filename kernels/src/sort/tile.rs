//! A block's part of a radix sort's pass: it orders one tile by a digit, and sends the keys on.
//!
//! Keys with the same digit must stay in the order that the earlier passes gave them. So a warp takes
//! neighbouring rows of 32 keys, and slots go to warps, to rows and to lanes in that order.

use core::array;
use core::hint::black_box;

use cuda_ext::warp::{sync_warp, warp_match_bits, FULL_MASK, WARP_SIZE};
use cuda_ext::{atomic, shared, SharedTile};
use cuda_std::thread;

use super::digits::{digit, BITS, DIGITS};
use super::BLOCK;
use crate::collective::{block_scan, rank_among};

const LANES: usize = WARP_SIZE as usize;
const WARPS: usize = BLOCK / LANES;
/// How many rows a warp takes.
const ROWS: usize = 36;
/// How many keys a block takes.
pub const TILE: usize = WARPS * ROWS * LANES;

/// A counter for each warp and digit.
type Counters = SharedTile<u32, WARPS, DIGITS>;

/// Writes the first [`TILE`] of `keys`, or all if there are fewer, to their slots in `sorted`.
///
/// Thread `d` speaks for digit `d`. As soon as it knows how many of the tile's keys have that digit,
/// it calls `announce` with the count. As late as it can, it asks `first_slot` where they go. In a
/// tile that is cut short, the count of the last digit is too high.
///
/// # Safety
///
/// All [`BLOCK`] threads of the block must call, and only once. The slots must lie in `sorted`, and
/// no other thread may use them.
#[inline(always)]
pub unsafe fn scatter_tile(
    keys: &[u32],
    sorted: *mut u32,
    place: u32,
    announce: impl FnOnce(u32),
    first_slot: impl FnOnce(u32) -> u32,
) {
    let (counters, ordered) = (shared![u32; WARPS, DIGITS], shared![u32; TILE]);
    let shifts = shared![u32; DIGITS];
    // The `%` changes nothing, but tells the compiler that every index is below `TILE`.
    let t = thread::thread_idx_x() as usize % BLOCK;
    let (warp, lane) = (t / LANES, t % LANES);

    // What lies past the end counts as the greatest key, which stays at the end.
    let index = |row: usize| (warp * ROWS + row) * LANES + lane;
    let rows: [u32; ROWS] = match keys.get(..TILE) {
        Some(whole) => array::from_fn(|row| whole[index(row)]),
        None => array::from_fn(|row| keys.get(index(row)).copied().unwrap_or(u32::MAX)),
    };

    // SAFETY: every thread is here. Each key gets a slot of its own in `ordered`.
    unsafe {
        let (start, count) = share_out_slots(&rows, place, counters, announce);
        // Without `black_box`, the compiler would keep every key's digit from the counting, and run
        // out of registers.
        let place = black_box(place);
        for key in rows {
            let d = digit(key, place);
            ordered.write(take_slot(d, counters.ptr(warp, d)) as usize, key);
        }
        shifts.write(t, first_slot(count).wrapping_sub(start));
    }
    // Without this, a thread could read a key or a shift before it is written.
    thread::sync_threads();

    // Neighbouring keys now mostly have the same digit, and so neighbouring slots.
    // SAFETY: both arrays were written before the barrier, and the caller answers for the slots.
    let send = |i: usize| unsafe {
        let key = ordered.read(i);
        let slot = shifts.read(digit(key, place)).wrapping_add(i as u32);
        *sorted.add(slot as usize) = key;
    };
    if keys.len() >= TILE {
        (0..ROWS).for_each(|row| send(row * BLOCK + t));
    } else {
        (t..keys.len()).step_by(BLOCK).for_each(send);
    }
}

/// Sets each counter to the first slot, within the tile, for its warp's keys with its digit. Thread
/// `d` gets the first slot for digit `d`, and the number of such keys.
///
/// # Safety
///
/// Every thread of the block must call, and only once.
#[inline(always)]
unsafe fn share_out_slots(
    rows: &[u32; ROWS],
    place: u32,
    counters: Counters,
    announce: impl FnOnce(u32),
) -> (u32, u32) {
    let t = thread::thread_idx_x() as usize % BLOCK;
    // SAFETY: each thread has a column of its own, except between the first two barriers, where
    // there are only atomics.
    unsafe {
        (0..WARPS).for_each(|warp| counters.write(warp, t, 0));
        // Without this, a key could be counted before its counter is cleared.
        thread::sync_threads();
        for &key in rows {
            atomic::add(counters.ptr(t / LANES, digit(key, place)), 1);
        }
        // Without this, a column could be added up while other warps are still counting.
        thread::sync_threads();

        let counts: [u32; WARPS] = array::from_fn(|warp| counters.read(warp, t));
        let count = counts.iter().sum();
        announce(count);
        let start = block_scan(count, shared![u32; WARPS]).running - count;
        let mut next = start;
        for (warp, in_warp) in counts.into_iter().enumerate() {
            counters.write(warp, t, next);
            next += in_warp;
        }
        // Without this, a warp could take a slot from a counter that still holds a count.
        thread::sync_threads();
        (start, count)
    }
}

/// A slot from the counter of digit `d`. Lanes with the same digit get neighbouring slots, in order.
///
/// # Safety
///
/// All 32 lanes must call. Only this warp may use the counter, and only through this function.
#[inline(always)]
unsafe fn take_slot(d: usize, counter: *mut u32) -> u32 {
    // SAFETY: all 32 lanes are here, and one of those that share the counter writes it.
    unsafe {
        let peers = warp_match_bits::<BITS>(FULL_MASK, d as u32);
        let (first, rank) = (*counter, rank_among(peers));
        // Without this, the counter could move on before every peer has read it.
        sync_warp(FULL_MASK);
        if rank == 0 {
            *counter = first + peers.count_ones();
        }
        // Without this, a lane could read it for the next row before it has moved on.
        sync_warp(FULL_MASK);
        first + rank
    }
}
