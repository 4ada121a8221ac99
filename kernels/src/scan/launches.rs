//! A scan whose tiles learn of each other between launches.

use cuda_std::{kernel, thread};

use super::runs::{load_run, scan_tile, store_run};
use super::{RUN, TILE};

/// Several launches, part one: each block scans its own tile, and notes the tile's total.
///
/// The host then has the totals scanned in the same way, and launches [`scan_add_offsets`]. Every
/// multiprocessor works now, but the whole array is read and written twice.
///
/// # Safety
///
/// Launch a block of [`BLOCK`](super::BLOCK) threads for each [`TILE`] values. `sums` must be as long as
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
