//! Where does a thread write, when that depends on what all the others keep?
//!
//! ```text
//! for value in values { if value < limit { kept.push(value) } }
//! ```
//!
//! This is stream compaction. Testing a value is easy, and the whole problem is `push`: each kept
//! value needs a slot of its own. The first two kernels hand out slots in any order. The last two
//! keep the order of the input.
//!
//! # Buffers
//!
//! `kept` must be as long as `values`, which has fewer than 2³² elements, and `count` has one. No
//! two may overlap. The kernels write only as much of `kept` as `count` ends up saying.

use core::array;

use cuda_ext::warp::{lane_id, warp_shuffle_idx, warp_vote_ballot, FULL_MASK, WARP_SIZE};
use cuda_ext::{launch_bounds, shared, Atomics, Out};
use cuda_std::{kernel, thread};

use crate::collective::{block_scan, rank_among, MOST_WARPS};
use crate::scan::look_back::{exchange_totals, take_tile};
use crate::scan::tuned::sum_before_warp;
pub use crate::scan::tuned::{BLOCK, FLAG_SPACING};

/// Each thread that keeps its value takes the next slot from a counter.
///
/// # Safety
///
/// Launch a thread for each value, along x, with the [buffers](self#buffers) as described. `count`
/// must start at 0.
#[kernel]
pub unsafe fn compact_atomics(values: &[u32], limit: u32, kept: Out<u32>, count: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < values.len() && values[i] < limit {
        let slot = count.add(0, 1);
        kept.write(slot as usize, values[i]);
    }
}

/// A warp counts its kept values by a ballot, and one lane takes the slots for all of them.
///
/// # Safety
///
/// As for [`compact_atomics`], with whole warps in each block.
#[kernel]
pub unsafe fn compact_warp(values: &[u32], limit: u32, kept: Out<u32>, count: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let keeps = i < values.len() && values[i] < limit;
    // SAFETY: no lane has returned.
    let keepers = unsafe { warp_vote_ballot(FULL_MASK, keeps) };
    let mut first = 0;
    if lane_id() == 0 {
        first = count.add(0, keepers.count_ones());
    }
    // SAFETY: likewise.
    let first = unsafe { warp_shuffle_idx(FULL_MASK, first, 0, WARP_SIZE).0 };
    if keeps {
        kept.write((first + rank_among(keepers)) as usize, values[i]);
    }
}

/// A value's slot is the number of kept values before it: a [scan](crate::scan) of ones and zeros.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each [`BLOCK`] values, with the [buffers](self#buffers)
/// as described. `flags` must hold [`FLAG_SPACING`] zeros for each block, and `tickets` must point to 0.
#[kernel]
pub unsafe fn compact_scan(
    values: &[u32],
    limit: u32,
    kept: Out<u32>,
    count: Out<u32>,
    flags: *mut u64,
    tickets: *mut u32,
) {
    let (earlier_tiles, t) = (shared![u32; 1], thread::thread_idx_x());
    // SAFETY: every thread is here, and the counter started at 0.
    let tile = unsafe { take_tile(tickets) };
    let i = tile * BLOCK + t as usize;
    let keeps = i < values.len() && values[i] < limit;
    // SAFETY: every thread is here, and the scratch is new.
    let in_tile = unsafe { block_scan(u32::from(keeps), shared![u32; MOST_WARPS]) };

    if t < WARP_SIZE {
        // SAFETY: the whole first warp is here, the tile came from the counter, and the flags
        // started at 0.
        let before = unsafe { exchange_totals::<FLAG_SPACING>(flags, tile, in_tile.total) };
        if t == 0 {
            // SAFETY: only this thread writes it.
            unsafe { earlier_tiles.write(0, before) };
        }
    }
    // Without this, a thread could read the earlier tiles' count before it is written.
    thread::sync_threads();

    // SAFETY: it was written before the barrier.
    let kept_so_far = unsafe { earlier_tiles.read(0) } + in_tile.running;
    if keeps {
        kept.write(kept_so_far as usize - 1, values[i]);
    }
    if i + 1 == values.len() {
        count.write(0, kept_so_far);
    }
}

const LANES: usize = WARP_SIZE as usize;
const WARPS: usize = BLOCK / LANES;
/// How many rows of 32 values a warp of [`compact_tuned`] takes.
const ROWS: usize = 44;
/// How many values one of its blocks takes. They nearly fill the 48 KB that a block may declare.
pub const TILE: usize = WARPS * ROWS * LANES;

/// Large tiles, so that much moves for each wait. A warp gathers its kept values in shared memory,
/// and then writes them with every lane busy.
///
/// # Safety
///
/// As for [`compact_scan`], with a block for each [`TILE`] values.
#[kernel]
#[launch_bounds(BLOCK, 4)]
pub unsafe fn compact_tuned(
    values: &[u32],
    limit: u32,
    kept: *mut u32,
    count: *mut u32,
    flags: *mut u64,
    tickets: *mut u32,
) {
    let gathered = shared![u32; WARPS, ROWS * LANES];
    // The `%` changes nothing, but tells the compiler that every index is below `TILE`.
    let t = thread::thread_idx_x() as usize % BLOCK;
    let (warp, lane) = (t / LANES, t % LANES);
    // SAFETY: every thread is here, and the counter started at 0.
    let tile = unsafe { take_tile(tickets) };
    let values = &values[tile * TILE..];

    // What lies past the end counts as `limit`, which is not kept.
    let place = |row: usize| (warp * ROWS + row) * LANES + lane;
    let rows: [u32; ROWS] = match values.get(..TILE) {
        Some(whole) => array::from_fn(|row| whole[place(row)]),
        None => array::from_fn(|row| values.get(place(row)).copied().unwrap_or(limit)),
    };

    let mut in_warp = 0;
    for value in rows {
        // SAFETY: the whole warp is here. Each kept value has a slot of its own, in the warp's part.
        unsafe {
            let keepers = warp_vote_ballot(FULL_MASK, value < limit);
            if value < limit {
                gathered.write(warp, (in_warp + rank_among(keepers)) as usize, value);
            }
            in_warp += keepers.count_ones();
        }
    }

    // SAFETY: every thread is here, and the caller answers for the flags. The barriers in this call
    // also keep the reads below after the writes above.
    let before = unsafe { sum_before_warp(if lane == 0 { in_warp } else { 0 }, flags, tile) };
    for i in (lane as u32..in_warp).step_by(LANES) {
        // SAFETY: the warp gathered that many values, and no other has their slots.
        unsafe { *kept.add((before + i) as usize) = gathered.read(warp, i as usize) };
    }
    if values.len() <= TILE && t == BLOCK - 1 {
        // SAFETY: only the last thread of the last tile gets here.
        unsafe { *count = before + in_warp };
    }
}
