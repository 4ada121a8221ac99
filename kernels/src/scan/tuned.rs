//! The single pass again, arranged so that the memory has work while blocks wait.
//!
//! A block spends much of its life waiting for earlier tiles, and moves nothing meanwhile. The cure
//! is to move more for each wait. Here most of a multiprocessor's registers hold values.
//!
//! A longer run for each thread would put neighbouring lanes far apart in memory. So a warp's part
//! of the tile is cut into rows, and each lane takes four values of every row:
//!
//! ```text
//!          lane 0     lane 1     …   lane 31
//! row 0    0..4       4..8           124..128
//! row 1    128..132   132..136       252..256
//! …
//! ```
//!
//! One instruction of the warp then loads or stores a row: 512 bytes with no gaps.
//!
//! The wait itself is shorter too, because the flags stand apart. See [`FLAG_SPACING`].

use cuda_ext::warp::{warp_shuffle_idx, FULL_MASK, WARP_SIZE};
use cuda_ext::{launch_bounds, shared};
use cuda_std::{kernel, thread};

use super::look_back::{exchange_totals, take_tile};
use crate::collective::{warp_scan, warp_sum};
use crate::words::Word4;

/// Threads in a block.
pub const BLOCK: usize = 256;
const LANES: usize = WARP_SIZE as usize;
const WARPS: usize = BLOCK / LANES;
/// How many rows a warp takes. They fill 80 of the 128 registers that each thread can have.
const ROWS: usize = 20;
/// How many values make a row.
const ROW: usize = 4 * LANES;
/// How many values a block takes.
pub const TILE: usize = WARPS * ROWS * ROW;
/// How many `u64`s lie from one tile's flag to the next: a whole 128-byte cache line.
///
/// Accesses to one line take turns. With flags side by side, every waiting block polls the same few
/// lines, and the write that they are all waiting for queues behind their reads.
pub const FLAG_SPACING: usize = 16;

/// Large tiles, whole rows for each access, and a cache line for each flag.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each [`TILE`] values. `sums` must be as long as `values`,
/// both on 16-byte boundaries. `flags` must hold [`FLAG_SPACING`] zeros for each block, and `tickets`
/// must point to 0. No two buffers may overlap.
#[kernel]
// Two blocks must fit on a multiprocessor, so that one can move values while the other waits.
#[launch_bounds(BLOCK, 2)]
pub unsafe fn scan_tuned(values: &[u32], sums: *mut u32, flags: *mut u64, tickets: *mut u32) {
    // SAFETY: every thread is here, and the counter started at 0.
    let tile = unsafe { take_tile(tickets) };
    let values = &values[tile * TILE..];

    // Only the last tile can be cut short. The others get a copy of the code in which the length is
    // a constant, so the compiler drops every test of it.
    // SAFETY: the whole block takes one branch, and the caller answers for the buffers.
    unsafe {
        let sums = sums.add(tile * TILE);
        if values.len() >= TILE {
            scan_tile(&values[..TILE], sums, flags, tile);
        } else {
            scan_tile(values, sums, flags, tile);
        }
    }
}

/// Scans one tile's `values` into its `sums`. The tile is summed first and scanned last, because
/// later tiles are waiting for its total, and nobody for its running sums.
///
/// # Safety
///
/// Every thread of the block must call, and only once. `sums` must be as long as `values`, both on
/// 16-byte boundaries. `flags` and `tile` are as for [`exchange_totals`].
#[inline(always)]
unsafe fn scan_tile(values: &[u32], sums: *mut u32, flags: *mut u64, tile: usize) {
    // The `%` changes nothing, but tells the compiler that every index is below `TILE`.
    let t = thread::thread_idx_x() as usize % BLOCK;
    let (warp, lane) = (t / LANES, t % LANES);
    let start = warp * ROWS * ROW + 4 * lane;

    let (mut rows, mut own) = ([[0; 4]; ROWS], 0_u32);
    for (row, four) in rows.iter_mut().enumerate() {
        // SAFETY: the tile is aligned, and the index is a multiple of 4.
        *four = running_sums(unsafe { load_four(values, start + row * ROW) });
        own = own.wrapping_add(four[3]);
    }

    // SAFETY: every thread is here, and the caller answers for the flags.
    let mut carry = unsafe { sum_before_warp(own, flags, tile) };

    for (row, four) in rows.iter().enumerate() {
        // SAFETY: the whole warp is here, and no other thread has these four sums.
        unsafe {
            let running = carry.wrapping_add(warp_scan(four[3]));
            let before = running.wrapping_sub(four[3]);
            let four = four.map(|sum| sum.wrapping_add(before));
            store_four(sums, values.len(), start + row * ROW, four);
            // The next row goes on from where this one's last lane ends.
            carry = warp_shuffle_idx(FULL_MASK, running, WARP_SIZE - 1, WARP_SIZE).0;
        }
    }
}

/// The sum of all that comes before this warp's rows: earlier tiles, and this tile's earlier warps.
/// Each thread brings the sum of its `own` values.
///
/// # Safety
///
/// Every thread of the block must call, and only once. The rest is as for [`exchange_totals`].
#[inline(always)]
pub(crate) unsafe fn sum_before_warp(own: u32, flags: *mut u64, tile: usize) -> u32 {
    let (totals, offsets) = (shared![u32; WARPS], shared![u32; WARPS]);
    let t = thread::thread_idx_x() as usize;
    let (warp, lane) = (t / LANES, t % LANES);
    // SAFETY: the whole warp is here.
    let total = unsafe { warp_sum(own) };
    if lane == 0 {
        // SAFETY: each warp has an element of its own.
        unsafe { totals.write(warp, total) };
    }
    // Without this, the first warp could read a total that is not there yet.
    thread::sync_threads();

    if warp == 0 {
        // SAFETY: the whole first warp is here. Each lane stands for one warp, whose total was
        // written before the barrier, and whose offset no other thread writes.
        unsafe {
            let total = if lane < WARPS { totals.read(lane) } else { 0 };
            let tiles = exchange_totals::<FLAG_SPACING>(flags, tile, warp_sum(total));
            let tiles = warp_shuffle_idx(FULL_MASK, tiles, 0, WARP_SIZE).0;
            let warps = warp_scan(total).wrapping_sub(total);
            if lane < WARPS {
                offsets.write(lane, tiles.wrapping_add(warps));
            }
        }
    }
    // Without this, a warp could read its offset before it is written.
    thread::sync_threads();
    // SAFETY: it was written before the barrier.
    unsafe { offsets.read(warp) }
}

#[inline(always)]
fn running_sums(mut four: [u32; 4]) -> [u32; 4] {
    for k in 1..4 {
        four[k] = four[k].wrapping_add(four[k - 1]);
    }
    four
}

/// The four values from `i` on, with zeros for any past the end.
///
/// # Safety
///
/// `values` must start on a 16-byte boundary, and `i` must be a multiple of 4.
#[inline(always)]
unsafe fn load_four(values: &[u32], i: usize) -> [u32; 4] {
    if i + 4 <= values.len() {
        // SAFETY: the four values are in range and aligned.
        unsafe { (*values.as_ptr().add(i).cast::<Word4>()).0 }
    } else {
        [0, 1, 2, 3].map(|k| values.get(i + k).copied().unwrap_or(0))
    }
}

/// Writes `four` from `i` on, stopping at the end.
///
/// # Safety
///
/// `sums` must hold `len` values and start on a 16-byte boundary. `i` must be a multiple of 4, and
/// no other thread may use these four.
#[inline(always)]
unsafe fn store_four(sums: *mut u32, len: usize, i: usize, four: [u32; 4]) {
    if i + 4 <= len {
        // SAFETY: the four values are in range and aligned.
        unsafe { *sums.add(i).cast() = Word4(four) };
    } else {
        for (k, &sum) in four.iter().enumerate() {
            if i + k < len {
                // SAFETY: it is in range.
                unsafe { *sums.add(i + k) = sum };
            }
        }
    }
}
