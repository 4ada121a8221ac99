//! One step's tiles of A and B, in shared memory.

use cuda_ext::{Float4, SharedArray};

use super::fetch::Share;
use super::tiling::{Tiling, DEPTH, PATCH_WIDTH};

/// Neighbouring threads store A's values four rows apart. With this much room after each row, they
/// land 16 banks apart, and rows still start on 16-byte boundaries.
const PADDING: usize = 4;

/// What a thread needs to add one term to each of its sums.
#[derive(Clone, Copy)]
pub struct Term<const HEIGHT: usize> {
    pub a: [f32; HEIGHT],
    pub b: [f32; PATCH_WIDTH],
}

impl<const HEIGHT: usize> Term<HEIGHT> {
    pub const ZERO: Self = Self {
        a: [0.0; HEIGHT],
        b: [0.0; PATCH_WIDTH],
    };
}

/// A's tile, on its side, and then B's. In both, row `i` holds term `i`.
#[derive(Clone, Copy)]
pub struct Stage {
    room: SharedArray<f32>,
    start: usize,
    tiling: Tiling,
}

impl Stage {
    /// How many values a stage takes up.
    pub const fn len(tiling: Tiling) -> usize {
        DEPTH * (tiling.height() + PADDING + tiling.width())
    }

    /// Two stages, one after the other.
    pub fn pair(room: SharedArray<f32>, tiling: Tiling) -> (Self, Self) {
        let at = |start| Self {
            room,
            start,
            tiling,
        };
        (at(0), at(Self::len(tiling)))
    }

    /// Stores this thread's share. A's values go down a column.
    ///
    /// # Safety
    ///
    /// The stage must fit in its room, and the block have `tiling.threads()` threads. Barriers must
    /// separate this from all reads of the stage.
    #[inline(always)]
    pub unsafe fn store(self, share: Share) {
        let ((a_y, a_x), (b_y, b_x)) = (self.tiling.place_in_a(), self.tiling.place_in_b());
        // SAFETY: the threads' shares cover each tile exactly once, and `b_x` is a multiple of 4.
        unsafe {
            for (offset, &value) in share.a.to_array().iter().enumerate() {
                self.room.write(self.a_index(a_x + offset, a_y), value);
            }
            *self.four(self.b_index(b_y, b_x)) = share.b[0];
            *self.four(self.b_index(b_y + DEPTH / 2, b_x)) = share.b[1];
        }
    }

    /// Term `i` for this thread's patch, in loads of four values.
    ///
    /// # Safety
    ///
    /// `i` must be below `DEPTH`, and `HEIGHT` be the tiling's patch height. Barriers must separate
    /// this from all stores to the stage.
    #[inline(always)]
    pub unsafe fn read<const HEIGHT: usize>(self, i: usize) -> Term<HEIGHT> {
        let mut term = Term::ZERO;
        for (piece, values) in term.a.as_chunks_mut().0.iter_mut().enumerate() {
            let index = self.a_index(i, self.tiling.patch_row(4 * piece));
            // SAFETY: pieces are aligned, and in the tile.
            *values = unsafe { *self.four(index) }.to_array();
        }
        for (piece, values) in term.b.as_chunks_mut().0.iter_mut().enumerate() {
            let index = self.b_index(i, self.tiling.patch_column(4 * piece));
            // SAFETY: pieces are aligned, and in the tile.
            *values = unsafe { *self.four(index) }.to_array();
        }
        term
    }

    fn a_index(self, i: usize, y: usize) -> usize {
        self.start + i * (self.tiling.height() + PADDING) + y
    }

    fn b_index(self, i: usize, x: usize) -> usize {
        self.a_index(DEPTH, 0) + i * self.tiling.width() + x
    }

    /// # Safety
    ///
    /// `index` must be in the room.
    unsafe fn four(self, index: usize) -> *mut Float4 {
        // SAFETY: this is the caller's obligation.
        unsafe { self.room.ptr(index).cast() }
    }
}
