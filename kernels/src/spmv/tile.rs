//! A warp's stretch of [the path](super::path), and how its lanes load it together.

use core::array;

use cuda_ext::atomic;
use cuda_ext::cache::load_streaming;
use cuda_ext::warp::{lane_id, sync_warp, FULL_MASK, WARP_SIZE};

use super::path::ending_step;

/// How many steps a lane takes. It is odd, so that lanes that walk in step read different banks.
pub const SHARE: u32 = 15;
/// How many steps a warp takes.
pub const TILE: u32 = WARP_SIZE * SHARE;
/// The entries in a cache line. A tile's loads begin at the start of one.
const LINE: u32 = 32;
/// The most entries that they can then have to cover.
pub const COVERED: usize = (LINE + TILE) as usize;

/// A lane's entries, as their columns and their values: one from each cache line.
pub type Entries = [(u32, f32); COVERED / LINE as usize];

/// [`TILE`] steps of the path. The last tile goes on past its end, as if more entries followed.
#[derive(Clone, Copy)]
pub struct Tile {
    first_step: u32,
    /// The row that it starts in.
    pub first_row: u32,
    /// How many rows end in it.
    pub rows: u32,
}

impl Tile {
    /// Tile `number`, given the row in which each tile starts.
    #[inline(always)]
    pub fn new(number: u32, first_rows: &[u32]) -> Self {
        let next_row = first_rows[number as usize + 1];
        let first_row = first_rows[number as usize];
        Self {
            first_step: number * TILE,
            first_row,
            rows: next_row - first_row,
        }
    }

    /// How many entries it adds.
    #[inline(always)]
    pub fn entries(self) -> u32 {
        TILE - self.rows
    }

    /// How many earlier entries share a cache line with its first.
    #[inline(always)]
    pub fn lead(self) -> u32 {
        (self.first_step - self.first_row) % LINE
    }

    /// This lane's entries. In place of any outside the tile, it loads the nearest inside. That costs
    /// no more traffic, and with no branch between them the loads all start together.
    ///
    /// # Safety
    ///
    /// `columns` and `values` must have one length, which is not 0.
    #[inline(always)]
    pub unsafe fn load(self, columns: &[u32], values: &[f32]) -> Entries {
        let first = self.first_step - self.first_row;
        let last = (first + self.entries()).min(columns.len() as u32).max(1) - 1;
        let own = first - self.lead() + lane_id();
        array::from_fn(|line| {
            let i = (own + line as u32 * LINE).max(first).min(last) as usize;
            // SAFETY: it is in range.
            unsafe {
                (
                    load_streaming(columns.as_ptr().add(i)),
                    load_streaming(values.as_ptr().add(i)),
                )
            }
        })
    }

    /// Which of this lane's steps end a row, with a bit for each. No lane has to search for them:
    /// each takes some of the rows, and marks their steps for whichever lanes those belong to.
    ///
    /// # Safety
    ///
    /// All 32 lanes must call, with 32 words of shared memory that have no other use.
    #[inline(always)]
    pub unsafe fn row_ends(self, starts: &[u32], marks: *mut u32) -> u32 {
        // SAFETY: all lanes are here, the steps are the tile's, and only atomics come between the syncs.
        unsafe {
            let own = marks.add(lane_id() as usize);
            *own = 0;
            // Without this, a mark could be set before it is cleared.
            sync_warp(FULL_MASK);
            // All lanes make the same rounds. If some left early, they could run ahead by themselves,
            // and the loads of `x` would be made twice, by half a warp each time.
            for round in 0..self.rows.div_ceil(WARP_SIZE) {
                let row = round * WARP_SIZE + lane_id();
                let step =
                    ending_step(starts, self.first_row + row.min(self.rows - 1)) - self.first_step;
                if row < self.rows {
                    atomic::or(marks.add((step / SHARE) as usize), 1 << (step % SHARE));
                }
            }
            // Without this, a lane could read its marks before all are set.
            sync_warp(FULL_MASK);
            *own
        }
    }
}

/// Multiplies this lane's entries by their elements of `x`, and puts the products in their places.
///
/// # Safety
///
/// The entries' columns must be in `x`. `products` must have room for [`COVERED`], and no other use
/// meanwhile.
#[inline(always)]
pub unsafe fn multiply(entries: Entries, x: &[f32], products: *mut f32) {
    // SAFETY: the caller answers for the columns.
    let own = entries.map(|(column, value)| value * unsafe { *x.get_unchecked(column as usize) });
    for (line, product) in own.into_iter().enumerate() {
        // SAFETY: each lane has places of its own.
        unsafe { *products.add(line * LINE as usize + lane_id() as usize) = product };
    }
}
