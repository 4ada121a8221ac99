//! A block's threads fetch for one another, through shared memory.

use cuda_ext::{launch_bounds, shared};
use cuda_std::{kernel, thread};

use super::matrix::{Input, Output};
use super::Sides;

/// The side of a tile, and of the block of threads that works on it.
pub const TILE: usize = 32;

/// Shared tiles: the block walks along A and down B a tile at a time. Thread (x, y) fetches one
/// value of each tile, and works out row y, column x of the block's tile of C.
///
/// ```text
///         A                 B           C
///   . . . . . . . .      . 1 . .     . . . .
///   1 2 3 4 5 6 7 8  ×   . 2 . .  =  . # . .      # = A1·B1 + A2·B2 + ... + A8·B8
///   . . . . . . . .        ...       . . . .
///   . . . . . . . .      . 8 . .     . . . .
/// ```
///
/// Each value fetched serves 32 threads, so there are 32 times fewer loads from global memory. A
/// thread beyond the edge of C must not return early: others need what it fetches.
///
/// # Safety
///
/// Launch blocks of [`TILE`] × [`TILE`] threads, with the [buffers](super#buffers) as described.
#[kernel]
#[launch_bounds(TILE * TILE)]
pub unsafe fn matmul_tiles(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    // SAFETY: these are the buffers' sizes.
    let (a, b, c) = unsafe {
        (
            Input::new(a, m, k),
            Input::new(b, k, n),
            Output::new(c, m, n),
        )
    };
    let a_tile = shared![f32; TILE, TILE];
    let b_tile = shared![f32; TILE, TILE];

    let x = thread::thread_idx_x() as usize;
    let y = thread::thread_idx_y() as usize;
    let row = thread::block_idx_y() as usize * TILE + y;
    let column = thread::block_idx_x() as usize * TILE + x;

    let mut sum = 0.0;
    for step in 0..k.div_ceil(TILE) {
        // SAFETY: x and y are below `TILE`, and no other thread has both.
        unsafe {
            a_tile.write(y, x, a.read(row, step * TILE + x));
            b_tile.write(y, x, b.read(step * TILE + y, column));
        }
        // Without this, a thread could read a value that another has yet to write.
        thread::sync_threads();

        for i in 0..TILE {
            // SAFETY: the indices are below `TILE`, and nothing writes between the barriers.
            sum += unsafe { a_tile.read(y, i) * b_tile.read(i, x) };
        }
        // Without this, a fast thread could overwrite a tile that a slow one is still reading.
        thread::sync_threads();
    }
    // SAFETY: no other thread has this element.
    unsafe { c.write(row, column, sum) };
}
