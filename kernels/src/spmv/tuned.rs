//! The same stretches, fed through shared memory.
//!
//! A thread's entries are neighbours, so the lanes of a warp read far apart. But between them the lanes
//! have one stretch of the path, a *tile*. They can load its entries together, and store its rows'
//! sums together, in the order that suits the memory.

use cuda_ext::warp::{lane_id, sync_warp, warp_shuffle_idx, warp_shuffle_up, FULL_MASK, WARP_SIZE};
use cuda_ext::{launch_bounds, shared, Atomics, Out};
use cuda_std::{kernel, thread};

use super::path::rows_ended;
use super::tile::{multiply, Tile, COVERED, SHARE, TILE};
use crate::collective::warp_scan;

/// Threads in a block. A block keeps its place until its last warp ends, so small ones waste less.
pub const BLOCK: usize = 64;
/// The warps of a block.
pub const WARPS: usize = BLOCK / WARP_SIZE as usize;
/// How many neighbouring tiles a warp takes, one after another.
pub const RUN: usize = 4;

/// Finds the row in which each tile starts, and after those the number of rows. They serve for every
/// product with this matrix.
///
/// # Safety
///
/// Launch a thread for each element of `first_rows`, along x. It must not overlap `starts`.
#[kernel]
pub unsafe fn spmv_find_tiles(starts: &[u32], first_rows: Out<u32>) {
    let tile = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    if (tile as usize) < first_rows.len() {
        first_rows.write(tile as usize, rows_ended(starts, tile * TILE));
    }
}

/// Each warp writes the sums of the rows that end in its run of tiles, as far as the run goes. What it
/// has of the row that it stops in is its *carry*.
///
/// # Safety
///
/// Launch blocks of [`BLOCK`] threads, with a warp for each run, and the [buffers](super#buffers) as
/// described. `first_rows` is from [`spmv_find_tiles`]. `carries` must have an element for each run,
/// and overlap no other buffer.
#[kernel]
#[launch_bounds(BLOCK, 16)]
pub unsafe fn spmv_tuned(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: *mut f32,
    first_rows: &[u32],
    carries: Out<f32>,
) {
    let (staged, marks) = (shared![f32; WARPS, COVERED], shared![u32; WARPS, 32]);
    let warp = (thread::thread_idx_x() / WARP_SIZE) as usize;
    let run = thread::block_idx_x() as usize * WARPS + warp;
    let mut carry = 0.0;
    for number in (run * RUN) as u32..((run + 1) * RUN).min(first_rows.len() - 1) as u32 {
        let tile = Tile::new(number, first_rows);
        // SAFETY: the whole warp is here, and only it uses its part of the shared arrays. The tile's
        // entries and rows are the matrix's, and no other tile ends those rows.
        unsafe {
            let entries = tile.load(columns, values);
            // The syncs in here also keep the last tile's sums until they have been copied out.
            let ends = tile.row_ends(starts, marks.ptr(warp, 0));
            multiply(entries, x, staged.ptr(warp, 0));
            // Without this, a lane could walk into a product that is not there yet.
            sync_warp(FULL_MASK);

            // A step has a product or a sum, so there is room for both.
            let products = staged.ptr(warp, tile.lead() as usize);
            let sums = products.add(tile.entries() as usize);
            carry = walk(ends, products, sums, carry);
            // Without this, a sum could be copied out before it is written.
            sync_warp(FULL_MASK);

            for round in 0..tile.rows.div_ceil(WARP_SIZE) {
                let row = round * WARP_SIZE + lane_id();
                if row < tile.rows {
                    *y.add((tile.first_row + row) as usize) = *sums.add(row as usize);
                }
            }
        }
    }
    if lane_id() == 0 && run < carries.len() {
        carries.write(run, carry);
    }
}

/// Adds up a tile's `products` into the `sums` of the rows that end in it, going on from the last
/// tile's `carry`, and gives its own. Each lane takes the steps that `ends` describes.
///
/// # Safety
///
/// All 32 lanes must call. There must be a product or room for a sum for each step, with no other use.
#[inline(always)]
unsafe fn walk(ends: u32, products: *const f32, sums: *mut f32, carry: f32) -> f32 {
    // SAFETY: all 32 lanes are here, and each has steps of its own.
    unsafe {
        let first_row = warp_scan(ends.count_ones()) - ends.count_ones();
        let (mut row, mut sum) = (first_row, if lane_id() == 0 { carry } else { 0.0 });
        for k in 0..SHARE {
            if ends & (1 << k) == 0 {
                sum += *products.add((lane_id() * SHARE + k - row) as usize);
            } else {
                *sums.add(row as usize) = sum;
                (row, sum) = (row + 1, 0.0);
            }
        }
        // The first row that a lane ended lacks what the lanes before it have of that row.
        let running = scan_by_row(row, sum);
        let (before, exists) = warp_shuffle_up(FULL_MASK, running, 1, WARP_SIZE);
        if exists && ends != 0 {
            *sums.add(first_row as usize) += before;
        }
        warp_shuffle_idx(FULL_MASK, running, WARP_SIZE - 1, WARP_SIZE).0
    }
}

/// A segmented scan: the sum of this lane's value, and those of the lanes just before it that have
/// the same `row`.
///
/// # Safety
///
/// All 32 lanes must call.
#[inline(always)]
unsafe fn scan_by_row(row: u32, mut value: f32) -> f32 {
    for distance in [1, 2, 4, 8, 16] {
        // SAFETY: all 32 lanes are here.
        let ((other_row, exists), (other, _)) = unsafe {
            (
                warp_shuffle_up(FULL_MASK, row, distance, WARP_SIZE),
                warp_shuffle_up(FULL_MASK, value, distance, WARP_SIZE),
            )
        };
        if exists && other_row == row {
            value += other;
        }
    }
    value
}

/// Adds each run's carry to its row, which a later run has ended.
///
/// # Safety
///
/// Launch a thread for each run, along x, after [`spmv_tuned`] and with its buffers.
#[kernel]
pub unsafe fn spmv_add_carries(first_rows: &[u32], carries: &[f32], y: Atomics<f32>) {
    let run = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // The last run stops after the last row.
    if run + 1 < carries.len() {
        y.add(first_rows[(run + 1) * RUN] as usize, carries[run]);
    }
}
