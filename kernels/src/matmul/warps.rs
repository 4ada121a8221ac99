//! Each warp gets a compact tile of its own, and fetching overlaps with arithmetic.

use core::mem::swap;

use cuda_ext::{launch_bounds, shared};
use cuda_std::{kernel, thread};

use super::matrix::{Input, Output};
use super::registers::{add_products, Patch, DEPTH, THREADS, TILE};
use super::vectors::{read_eight, Share};
use super::Sides;

/// A warp's tile of C. The block's eight warps lie four down and two across.
const WARP_HEIGHT: usize = 32;
const WARP_WIDTH: usize = 64;
const WARPS_ACROSS: usize = TILE / WARP_WIDTH;
/// A quarter of that tile. The warp's lanes cover it with 4 × 4 pieces, four down and eight across.
const HALF_HEIGHT: usize = WARP_HEIGHT / 2;
const HALF_WIDTH: usize = WARP_WIDTH / 2;
const LANES_ACROSS: usize = HALF_WIDTH / 4;

/// Warp tiles and double buffering: a thread's patch is now four pieces of 4 × 4, one in each
/// quarter of its warp's tile.
///
/// ```text
///    0  1  2  3  4  5  6  7 |  0  1  2  3  4  5  6  7
///    8  9 10 11 12 13 14 15 |  8  9 10 11 12 13 14 15      which lane has
///   16 17 18 19 20 21 22 23 | 16 17 18 19 20 21 22 23      each piece of the
///   24 25 26 27 28 29 30 31 | 24 25 26 27 28 29 30 31      upper two quarters
/// ```
///
/// Shared memory serves a warp 32 neighbouring words at a time. Each load in
/// [`matmul_vectors`](super::vectors::matmul_vectors) ranged over a whole row of B's tile, 128
/// words. Here it stays within 32.
///
/// There are also two pairs of tiles. The block works on one while the next step's values are on
/// their way to the other, which hides the wait for global memory and saves a barrier.
///
/// # Safety
///
/// Launch one-dimensional blocks of [`THREADS`], with the [buffers](super#buffers) as described.
#[kernel]
#[launch_bounds(THREADS, 2)]
pub unsafe fn matmul_warps(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    // SAFETY: these are the buffers' sizes.
    let (a, b, c) = unsafe {
        (
            Input::new(a, m, k),
            Input::new(b, k, n),
            Output::new(c, m, n),
        )
    };
    let (mut a_tile, mut a_spare) = (shared![f32; DEPTH, TILE], shared![f32; DEPTH, TILE]);
    let (mut b_tile, mut b_spare) = (shared![f32; DEPTH, TILE], shared![f32; DEPTH, TILE]);

    let t = thread::thread_idx_x() as usize;
    let top = thread::block_idx_y() as usize * TILE;
    let left = thread::block_idx_x() as usize * TILE;
    let (warp, lane) = (t / 32, t % 32);
    let patch_y = warp / WARPS_ACROSS * WARP_HEIGHT + lane / LANES_ACROSS * 4;
    let patch_x = warp % WARPS_ACROSS * WARP_WIDTH + lane % LANES_ACROSS * 4;

    // SAFETY: the buffers are aligned, and the tiles are not read until after a barrier.
    unsafe { Share::fetch(a, b, top, left, 0).store(a_tile, b_tile) };

    let mut sums = Patch::default();
    for step in 0..k.div_ceil(DEPTH) {
        // Without this, a thread could read a value that another has yet to write, or overwrite a
        // spare tile that a slow thread is still reading for the previous step.
        thread::sync_threads();

        // A thread waits for a load only when it needs the value, and that is after the arithmetic.
        // SAFETY: the buffers are aligned. The step after the last reads as zeros.
        let next = unsafe { Share::fetch(a, b, top, left, step + 1) };

        for i in 0..DEPTH {
            // SAFETY: the pieces are aligned and in the tile, and this step writes only the spares.
            let (a_values, b_values) = unsafe {
                (
                    read_eight(a_tile, i, patch_y, patch_y + HALF_HEIGHT),
                    read_eight(b_tile, i, patch_x, patch_x + HALF_WIDTH),
                )
            };
            add_products(&mut sums, a_values, b_values);
        }

        // SAFETY: the spares were last read before this step's barrier, and are next read after
        // the next step's.
        unsafe { next.store(a_spare, b_spare) };
        swap(&mut a_tile, &mut a_spare);
        swap(&mut b_tile, &mut b_spare);
    }

    for (y, values) in sums.iter().enumerate() {
        let (row, column) = (top + patch_y + y / 4 * HALF_HEIGHT + y % 4, left + patch_x);
        let (fours, _) = values.as_chunks();
        // SAFETY: pieces do not overlap, and each starts at a multiple of 4.
        unsafe {
            c.write_four(row, column, fours[0]);
            c.write_four(row, column + HALF_WIDTH, fours[1]);
        }
    }
}
