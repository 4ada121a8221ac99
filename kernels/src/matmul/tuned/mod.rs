//! Nearly every instruction is a multiply-add.
//!
//! A multiprocessor can issue only so many instructions in a cycle, so every load, guard and
//! address costs a multiply-add. [`matmul_warps`](super::warps::matmul_warps) has the right plan.
//! This version keeps it, and cuts what is spent on anything else:
//!
//! - A thread keeps 16 × 8 sums: 128 multiply-adds for 6 loads from shared memory. See [`tiling`].
//! - Loads from global memory have no guards, even at the edges. See `fetch.rs`.
//! - A thread reads the next term while it multiplies the one before, even across the barrier.

mod fetch;
mod stage;
pub mod tiling;

use core::mem::swap;

use cuda_ext::{launch_bounds, shared, SharedArray};
use cuda_std::{kernel, thread};

use self::fetch::Fetcher;
use self::stage::{Stage, Term};
use self::tiling::{Tiling, DEPTH, LARGE, PATCH_WIDTH, SMALL};
use super::matrix::Output;
use super::Sides;

/// Tuned, for a product large enough to give every multiprocessor several [`LARGE`] tiles.
///
/// A thread needs over 200 registers, so only one block fits on a multiprocessor. Eight warps are
/// enough, because each has so much arithmetic that does not wait for anything.
///
/// # Safety
///
/// Launch one-dimensional blocks of `LARGE.threads()`, with the [buffers](super#buffers) as
/// described. No side may be zero.
#[kernel]
#[launch_bounds(LARGE.threads(), 1)]
pub unsafe fn matmul_tuned(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let room = shared![f32; 2 * Stage::len(LARGE)];
    // SAFETY: the obligations are this kernel's, and the room is for this tiling.
    unsafe { multiply::<{ LARGE.patch_height }>(a, b, c, sides, room) }
}

/// The same with [`SMALL`] tiles, for a product whose large ones would leave multiprocessors idle.
///
/// # Safety
///
/// As for [`matmul_tuned`], with blocks of `SMALL.threads()`.
#[kernel]
#[launch_bounds(SMALL.threads(), 3)]
pub unsafe fn matmul_tuned_small(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let room = shared![f32; 2 * Stage::len(SMALL)];
    // SAFETY: the obligations are this kernel's, and the room is for this tiling.
    unsafe { multiply::<{ SMALL.patch_height }>(a, b, c, sides, room) }
}

/// A thread's running sums.
type Patch<const HEIGHT: usize> = [[f32; PATCH_WIDTH]; HEIGHT];

/// Works out the block's tile of C, with patches of `HEIGHT` rows.
///
/// # Safety
///
/// As for [`matmul_tuned`]. `room` must hold two stages, and all of the block must call this.
#[inline(always)]
unsafe fn multiply<const HEIGHT: usize>(
    a: &[f32],
    b: &[f32],
    c: *mut f32,
    sides: Sides,
    room: SharedArray<f32>,
) {
    let tiling = Tiling::with_patch_height(HEIGHT);
    // SAFETY: the buffers are aligned, and of these sizes.
    let (fetcher, c) = unsafe {
        (
            Fetcher::new(a, b, sides, tiling),
            Output::new(c, sides.m, sides.n),
        )
    };
    let (mut stage, mut spare) = Stage::pair(room, tiling);
    // SAFETY: the stage is not read until after a barrier.
    unsafe { stage.store(fetcher.fetch(0)) };

    let mut sums = [[0.0; PATCH_WIDTH]; HEIGHT];
    let mut term = Term::ZERO;
    for step in 0..sides.k.div_ceil(DEPTH) {
        // Without this, a thread could read a value that another has yet to write, or overwrite
        // the spare while a slow thread is still reading it for the previous step.
        thread::sync_threads();
        let next_share = fetcher.fetch(step + 1);

        // The arithmetic stays one term behind the reading. So a thread that leaves the barrier has
        // work in hand while its first loads are on their way.
        for i in 0..DEPTH {
            // SAFETY: `i` is below `DEPTH`, and this step writes only the spare.
            let next_term = unsafe { stage.read(i) };
            add_products(&mut sums, term);
            term = next_term;
        }

        // SAFETY: the spare was last read before this step's barrier, and is next read after the
        // next step's.
        unsafe { spare.store(next_share) };
        swap(&mut stage, &mut spare);
    }
    add_products(&mut sums, term);

    // SAFETY: C is aligned, and the block has the tiling's shape.
    unsafe { write_patch(c, &sums, tiling) };
}

/// Adds one term to every sum.
#[inline(always)]
fn add_products<const HEIGHT: usize>(sums: &mut Patch<HEIGHT>, term: Term<HEIGHT>) {
    for (y, row) in sums.iter_mut().enumerate() {
        for (x, sum) in row.iter_mut().enumerate() {
            *sum += term.a[y] * term.b[x];
        }
    }
}

/// Writes this thread's sums to their places in C.
///
/// # Safety
///
/// C must start on a 16-byte boundary, and the block have `tiling.threads()` threads.
#[inline(always)]
unsafe fn write_patch<const HEIGHT: usize>(c: Output, sums: &Patch<HEIGHT>, tiling: Tiling) {
    let (top, left) = tiling.corner();
    for (y, row) in sums.iter().enumerate() {
        for (piece, &four) in row.as_chunks::<4>().0.iter().enumerate() {
            let (row, column) = (tiling.patch_row(y), tiling.patch_column(4 * piece));
            // SAFETY: pieces do not overlap, and each starts at a multiple of 4.
            unsafe { c.write_four(top + row, left + column, four) };
        }
    }
}
