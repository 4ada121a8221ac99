//! Kernels whose mistakes can leave the numbers right. An argument puts each mistake in or leaves
//! it out, so that a kernel and its corrected twin differ in nothing else.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const TILE: usize = 16;
const SCAN_LENGTH: usize = 8;

/// Squares a matrix, a pair of tiles at a time. It is correct if `barriers` is 2 and `limit` is `n`.
///
/// # Safety
///
/// Launch blocks of [`TILE`] × [`TILE`] threads. Both matrices must be `n` × `n`.
#[kernel]
pub unsafe fn square_tiled(a: *const f32, c: *mut f32, n: usize, limit: usize, barriers: u32) {
    let (left, right) = (shared![f32; TILE, TILE], shared![f32; TILE, TILE]);
    let x = thread::thread_idx_x() as usize;
    let y = thread::thread_idx_y() as usize;
    let column = thread::block_idx_x() as usize * TILE + x;
    let row = thread::block_idx_y() as usize * TILE + y;
    let mut sum = 0.0;
    for tile in 0..n.div_ceil(TILE) {
        let start = tile * TILE;
        let (mut from_row, mut from_column) = (0.0, 0.0);
        if row < limit && start + x < limit {
            // SAFETY: with a limit of `n`, the element is in the matrix.
            from_row = unsafe { *a.add(row * n + start + x) }; // Loads an element.
        }
        if start + y < limit && column < limit {
            // SAFETY: as above.
            from_column = unsafe { *a.add((start + y) * n + column) }; // Loads an element.
        }
        // SAFETY: each thread has a slot of its own, which the second barrier has freed.
        unsafe {
            left.write(y, x, from_row); // Fills a tile.
            right.write(y, x, from_column); // Fills a tile.
        }
        // No thread may use the tiles before they are full.
        thread::sync_threads();
        for k in 0..TILE {
            // SAFETY: both slots were written before the barrier.
            sum += unsafe { left.read(y, k) * right.read(k, x) }; // Uses the tiles.
        }
        if barriers == 2 {
            // No thread may refill the tiles while another still uses them.
            thread::sync_threads();
        }
    }
    if row < n && column < n {
        // SAFETY: the element is in the matrix, and no other thread has it.
        unsafe { *c.add(row * n + column) = sum };
    }
}

/// Makes running sums in place. It is correct if `barriers` is 2.
///
/// # Safety
///
/// Launch one block of [`SCAN_LENGTH`] threads, with a value in `data` for each.
#[kernel]
pub unsafe fn scan_in_place(data: *mut u32, barriers: u32) {
    let sums = shared![u32; SCAN_LENGTH];
    let i = thread::thread_idx_x() as usize;
    // SAFETY: each thread has an element and a slot of its own.
    let mut sum = unsafe { *data.add(i) };
    // SAFETY: as above.
    unsafe { sums.write(i, sum) };
    let mut distance = 1;
    while distance < thread::block_dim_x() as usize {
        // No thread may read a sum before it is written.
        thread::sync_threads();
        if i >= distance {
            // SAFETY: the slot was written before the barrier.
            sum += unsafe { sums.read(i - distance) }; // Reads a neighbour.
        }
        if barriers == 2 {
            // No thread may replace a sum that another has yet to read.
            thread::sync_threads();
        }
        // SAFETY: the slot is this thread's, and the second barrier has freed it.
        unsafe { sums.write(i, sum) }; // Replaces a sum.
        distance *= 2;
    }
    // SAFETY: the element is this thread's.
    unsafe { *data.add(i) = sum };
}
