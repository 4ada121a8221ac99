//! A pass of a radix sort in three launches: count, scan and scatter.
//!
//! They share a table with a row for each digit and a column for each tile.

use cuda_ext::{checked_shared, shared, Atomics, Out};
use cuda_std::{kernel, thread};

use super::digits::{digit, DIGITS};
use super::tile::{scatter_tile, TILE};
use super::BLOCK;
use crate::collective::{block_scan, MOST_WARPS};

/// Fills the table with how many of each tile's keys have each digit in this `place`.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each [`TILE`] keys. `table` must not overlap `keys`.
#[kernel]
pub unsafe fn sort_radix_count(keys: &[u32], place: u32, table: Out<u32>) {
    let counts = checked_shared![u32; DIGITS];
    let (tile, tiles) = (
        thread::block_idx_x() as usize,
        thread::grid_dim_x() as usize,
    );
    let t = thread::thread_idx_x() as usize;
    counts.write(t, 0);
    // Without this, a key could be counted before its counter is cleared.
    thread::sync_threads();
    for i in (tile * TILE + t..keys.len().min((tile + 1) * TILE)).step_by(BLOCK) {
        Atomics::new(counts).add(digit(keys[i], place), 1);
    }
    // Without this, a count could be read while other threads are still adding to it.
    thread::sync_threads();
    table.write(t * tiles + tile, counts.read(t));
}

/// Turns each count into the first slot for those keys: the digit's start, plus the earlier tiles' counts.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each digit. `table` must not overlap `starts`.
#[kernel]
pub unsafe fn sort_radix_scan(starts: &[u32], table: Out<u32>) {
    let (d, tiles) = (thread::block_idx_x() as usize, table.len() / DIGITS);
    let mut carry = starts[d];
    for first in (0..tiles).step_by(BLOCK) {
        let tile = first + thread::thread_idx_x() as usize;
        let count = if tile < tiles {
            table.read(d * tiles + tile)
        } else {
            0
        };
        // SAFETY: every thread is here, and a barrier has followed the scratch's last use.
        let sums = unsafe { block_scan(count, shared![u32; MOST_WARPS]) };
        if tile < tiles {
            table.write(d * tiles + tile, carry + sums.running - count);
        }
        carry += sums.total;
        // Without this, the next scan could overwrite the scratch while a thread is reading it.
        thread::sync_threads();
    }
}

/// Moves each tile's keys to the slots that the table gives.
///
/// # Safety
///
/// Launch as for [`sort_radix_count`], after [`sort_radix_scan`] has been through its table.
/// `sorted` must be as long as `keys`, and overlap neither input.
#[kernel]
pub unsafe fn sort_radix_scatter(keys: &[u32], sorted: *mut u32, place: u32, table: &[u32]) {
    let (tile, tiles) = (
        thread::block_idx_x() as usize,
        thread::grid_dim_x() as usize,
    );
    let d = thread::thread_idx_x() as usize;
    let first_slot = |_| table[d * tiles + tile];
    // SAFETY: every thread is here, and the table gives each tile's digits slots of their own.
    unsafe { scatter_tile(&keys[tile * TILE..], sorted, place, |_| (), first_slot) };
}
