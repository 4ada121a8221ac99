//! Each thread works out a whole patch of C, and keeps it in registers.

use core::array;

use cuda_ext::{launch_bounds, shared};
use cuda_std::{kernel, thread};

use super::matrix::{Input, Output};
use super::Sides;

/// The side of a block's tile of C.
pub const TILE: usize = 128;
/// How many columns of A, and rows of B, a block takes at each step.
pub const DEPTH: usize = 8;
/// The side of a thread's patch of C.
pub const PATCH: usize = 8;
/// How many patches lie along each side of a tile.
pub const PATCHES: usize = TILE / PATCH;
/// The threads in a block: one for each patch.
pub const THREADS: usize = PATCHES * PATCHES;

/// A thread's running sums. Registers cannot be indexed, so these stay in registers only because
/// every loop over them has a constant length, and is unrolled.
pub type Patch = [[f32; PATCH]; PATCH];

/// Adds one term to every sum: 64 multiply-adds from 16 values.
#[inline(always)]
pub fn add_products(sums: &mut Patch, a_values: [f32; PATCH], b_values: [f32; PATCH]) {
    for y in 0..PATCH {
        for x in 0..PATCH {
            sums[y][x] += a_values[y] * b_values[x];
        }
    }
}

/// Register blocking: thread `t` works out 8 × 8 elements, the patch at row `t / 16` and column
/// `t % 16` of the block's tile.
///
/// [`matmul_tiles`](super::tiles::matmul_tiles) still loads twice for each multiply-add, only from
/// shared memory. The same trick works a level higher: a value in a register now serves 8 sums.
/// And with 64 elements a thread the tile grows to 128 × 128, so each fetch serves 128.
///
/// # Safety
///
/// Launch one-dimensional blocks of [`THREADS`], with the [buffers](super#buffers) as described.
#[kernel]
#[launch_bounds(THREADS, 2)]
pub unsafe fn matmul_registers(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    // SAFETY: these are the buffers' sizes.
    let (a, b, c) = unsafe {
        (
            Input::new(a, m, k),
            Input::new(b, k, n),
            Output::new(c, m, n),
        )
    };
    let a_tile = shared![f32; TILE, DEPTH];
    let b_tile = shared![f32; DEPTH, TILE];

    let t = thread::thread_idx_x() as usize;
    let top = thread::block_idx_y() as usize * TILE;
    let left = thread::block_idx_x() as usize * TILE;
    let (patch_y, patch_x) = (t / PATCHES * PATCH, t % PATCHES * PATCH);

    let mut sums = Patch::default();
    for step in 0..k.div_ceil(DEPTH) {
        // Each tile has four values for every thread. Neighbouring threads fetch neighbours.
        for turn in 0..TILE * DEPTH / THREADS {
            let slot = turn * THREADS + t;
            let (a_y, a_x) = (slot / DEPTH, slot % DEPTH);
            let (b_y, b_x) = (slot / TILE, slot % TILE);
            // SAFETY: the slot is in both tiles, and no other thread has it.
            unsafe {
                a_tile.write(a_y, a_x, a.read(top + a_y, step * DEPTH + a_x));
                b_tile.write(b_y, b_x, b.read(step * DEPTH + b_y, left + b_x));
            }
        }
        // Without this, a thread could read a value that another has yet to write.
        thread::sync_threads();

        for i in 0..DEPTH {
            // SAFETY: the patch lies within the tile, and nothing writes between the barriers.
            let (a_values, b_values) = unsafe {
                (
                    array::from_fn(|y| a_tile.read(patch_y + y, i)),
                    array::from_fn(|x| b_tile.read(i, patch_x + x)),
                )
            };
            add_products(&mut sums, a_values, b_values);
        }
        // Without this, a fast thread could overwrite a tile that a slow one is still reading.
        thread::sync_threads();
    }

    for (y, row) in sums.iter().enumerate() {
        for (x, &sum) in row.iter().enumerate() {
            // SAFETY: patches do not overlap.
            unsafe { c.write(top + patch_y + y, left + patch_x + x, sum) };
        }
    }
}
