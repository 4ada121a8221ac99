//! Values move 16 bytes at a time.

use cuda_ext::{launch_bounds, shared, Float4, SharedTile};
use cuda_std::{kernel, thread};

use super::matrix::{Input, Output};
use super::registers::{add_products, Patch, DEPTH, PATCH, PATCHES, THREADS, TILE};
use super::Sides;

/// One step's values of B; or of A, turned on its side. Either way, row `i` holds term `i`.
pub type Tile = SharedTile<f32, DEPTH, TILE>;

/// A thread's share of one step's fetching: four values of A and four of B.
pub struct Share {
    a: Float4,
    b: Float4,
}

impl Share {
    /// Where this thread's values start in the tiles of A and B, as (row, column) of each.
    fn places() -> [(usize, usize); 2] {
        let slot = 4 * thread::thread_idx_x() as usize;
        [(slot / DEPTH, slot % DEPTH), (slot / TILE, slot % TILE)]
    }

    /// From global memory to registers, for the tile of C whose corner is at `top` and `left`.
    ///
    /// # Safety
    ///
    /// `a` and `b` must start on 16-byte boundaries, and `left` be a multiple of 4.
    #[inline(always)]
    pub(super) unsafe fn fetch(a: Input, b: Input, top: usize, left: usize, step: usize) -> Self {
        let [(a_y, a_x), (b_y, b_x)] = Self::places();
        // SAFETY: both column numbers are sums of multiples of 4.
        unsafe {
            Self {
                a: a.read_four(top + a_y, step * DEPTH + a_x),
                b: b.read_four(step * DEPTH + b_y, left + b_x),
            }
        }
    }

    /// From registers to shared memory. A's values go down a column.
    ///
    /// # Safety
    ///
    /// The block must be [`THREADS`] × 1. Barriers must separate this from all reads of the tiles.
    #[inline(always)]
    pub(super) unsafe fn store(self, a_tile: Tile, b_tile: Tile) {
        let [(a_y, a_x), (b_y, b_x)] = Self::places();
        // SAFETY: the threads' shares cover each tile exactly once, and `b_x` is a multiple of 4.
        unsafe {
            for (offset, &value) in self.a.to_array().iter().enumerate() {
                a_tile.write(a_x + offset, a_y, value);
            }
            *b_tile.ptr(b_y, b_x).cast() = self.b;
        }
    }
}

/// Eight values of row `i` in two loads: four from `first` on, and four from `second` on.
///
/// # Safety
///
/// Both must be multiples of 4. Otherwise, as for [`SharedTile::read`].
#[inline(always)]
pub unsafe fn read_eight(tile: Tile, i: usize, first: usize, second: usize) -> [f32; PATCH] {
    // SAFETY: a tile's rows start on 16-byte boundaries. The rest is the caller's obligation.
    let (p, q): (Float4, Float4) =
        unsafe { (*tile.ptr(i, first).cast(), *tile.ptr(i, second).cast()) };
    [p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w]
}

/// Vector loads: the same patches, with a quarter of the loads from global memory.
///
/// Every load, with its guard and its address, takes turns that a multiply-add could have had. A
/// wide load needs neighbouring values, and a thread wants a *column* of A's tile. So that tile is
/// stored on its side.
///
/// # Safety
///
/// Launch one-dimensional blocks of [`THREADS`], with the [buffers](super#buffers) as described.
#[kernel]
#[launch_bounds(THREADS, 2)]
pub unsafe fn matmul_vectors(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    // SAFETY: these are the buffers' sizes.
    let (a, b, c) = unsafe {
        (
            Input::new(a, m, k),
            Input::new(b, k, n),
            Output::new(c, m, n),
        )
    };
    let a_tile = shared![f32; DEPTH, TILE];
    let b_tile = shared![f32; DEPTH, TILE];

    let t = thread::thread_idx_x() as usize;
    let top = thread::block_idx_y() as usize * TILE;
    let left = thread::block_idx_x() as usize * TILE;
    let (patch_y, patch_x) = (t / PATCHES * PATCH, t % PATCHES * PATCH);

    let mut sums = Patch::default();
    for step in 0..k.div_ceil(DEPTH) {
        // SAFETY: the buffers are aligned, and the tiles are read only between the barriers.
        unsafe { Share::fetch(a, b, top, left, step).store(a_tile, b_tile) };
        // Without this, a thread could read a value that another has yet to write.
        thread::sync_threads();

        for i in 0..DEPTH {
            // SAFETY: the patch is aligned and in the tile. Nothing writes between the barriers.
            let (a_values, b_values) = unsafe {
                (
                    read_eight(a_tile, i, patch_y, patch_y + 4),
                    read_eight(b_tile, i, patch_x, patch_x + 4),
                )
            };
            add_products(&mut sums, a_values, b_values);
        }
        // Without this, a fast thread could overwrite a tile that a slow one is still reading.
        thread::sync_threads();
    }

    for (y, values) in sums.iter().enumerate() {
        let (row, column) = (top + patch_y + y, left + patch_x);
        let (fours, _) = values.as_chunks();
        // SAFETY: patches do not overlap, and each starts at a multiple of 4.
        unsafe {
            c.write_four(row, column, fours[0]);
            c.write_four(row, column + 4, fours[1]);
        }
    }
}
