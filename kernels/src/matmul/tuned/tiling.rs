//! Which part of C belongs to a block, to a warp and to a thread.
//!
//! As in [`warps`](super::super::warps), a warp's lanes lie four down and eight across, with a
//! piece of 4 × 4 sums each. That pattern covers 16 × 32 elements, and repeats to fill the warp's
//! tile. A thread's pieces are its patch.
//!
//! | | patch | warp's tile | warps | block's tile |
//! |---|---|---|---|---|
//! | [`LARGE`] | 16 × 8 | 64 × 64 | 2 × 4 | 128 × 256 |
//! | [`SMALL`] | 8 × 8 | 32 × 64 | 2 × 2 | 64 × 128 |

use cuda_std::thread;

/// The tiles that get the most from each load.
pub const LARGE: Tiling = Tiling::with_patch_height(16);
/// A quarter of the size, so that there are four times as many to share out.
pub const SMALL: Tiling = Tiling::with_patch_height(8);

/// How many columns of A, and rows of B, a block takes at each step.
pub(super) const DEPTH: usize = 8;
pub(super) const PATCH_WIDTH: usize = 8;

const LANES_DOWN: usize = 4;
const LANES_ACROSS: usize = 8;
const WARPS_DOWN: usize = 2;
const WARP_WIDTH: usize = LANES_ACROSS * PATCH_WIDTH;

/// The shape of a block's work. Every use is inlined, so a kernel's sizes are all constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub(super) patch_height: usize,
}

impl Tiling {
    pub(super) const fn with_patch_height(patch_height: usize) -> Self {
        Self { patch_height }
    }

    /// The rows of a block's tile of C.
    pub const fn height(self) -> usize {
        WARPS_DOWN * self.warp_height()
    }

    /// The columns of a block's tile of C.
    pub const fn width(self) -> usize {
        2 * self.height()
    }

    /// The threads in a block: one for each patch.
    pub const fn threads(self) -> usize {
        self.height() * self.width() / (self.patch_height * PATCH_WIDTH)
    }

    const fn warp_height(self) -> usize {
        LANES_DOWN * self.patch_height
    }

    /// The row and column of C at which this block's tile starts.
    pub(super) fn corner(self) -> (usize, usize) {
        (
            thread::block_idx_y() as usize * self.height(),
            thread::block_idx_x() as usize * self.width(),
        )
    }

    /// Where row `y` of this thread's patch lies in the block's tile.
    pub(super) fn patch_row(self, y: usize) -> usize {
        let (warp, lane) = warp_and_lane();
        let warp_top = warp / (self.width() / WARP_WIDTH) * self.warp_height();
        warp_top + lane / LANES_ACROSS * 4 + y / 4 * (4 * LANES_DOWN) + y % 4
    }

    /// Where column `x` of this thread's patch lies in the block's tile.
    pub(super) fn patch_column(self, x: usize) -> usize {
        let (warp, lane) = warp_and_lane();
        let warp_left = warp % (self.width() / WARP_WIDTH) * WARP_WIDTH;
        warp_left + lane % LANES_ACROSS * 4 + x / 4 * (4 * LANES_ACROSS) + x % 4
    }

    /// The row and column, in a step's tile of A, of the four values that this thread fetches.
    pub(super) fn place_in_a(self) -> (usize, usize) {
        let slot = 4 * thread::thread_idx_x() as usize;
        (slot / DEPTH, slot % DEPTH)
    }

    /// The same for B. That tile is twice the size, so the thread fetches four more values,
    /// `DEPTH / 2` rows further down.
    pub(super) fn place_in_b(self) -> (usize, usize) {
        let slot = 4 * thread::thread_idx_x() as usize;
        (slot / self.width(), slot % self.width())
    }
}

fn warp_and_lane() -> (usize, usize) {
    let t = thread::thread_idx_x() as usize;
    (t / 32, t % 32)
}
