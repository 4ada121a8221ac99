//! What kernels that work a row at a time have in common: a summary of the row that every thread
//! learns, and a row that is kept in a block's registers.
//!
//! Launches must be one-dimensional, with whole warps in each block.

use cuda_ext::warp::{lane_id, warp_shuffle_xor, FULL_MASK, WARP_SIZE};
use cuda_ext::{Float4, SharedArray};
use cuda_std::thread;

/// What is known of some of a row's values, such as their sum.
pub trait Summary: Copy {
    /// The summary of no values.
    const EMPTY: Self;

    /// The summary of both sets of values.
    fn merge(self, other: Self) -> Self;

    /// Puts each of its numbers through `change`, which is how it is shuffled.
    fn map(self, change: impl Fn(f32) -> f32) -> Self;
}

/// The sum of some values.
#[derive(Clone, Copy)]
pub struct Sum(pub f32);

impl Summary for Sum {
    const EMPTY: Self = Self(0.0);

    fn merge(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self(change(self.0))
    }
}

/// Where a search for a maximum starts. If it were −∞, taking the maximum away from a value of −∞
/// could give NaN.
pub const LOWEST: f32 = f32::MIN;

/// The greatest of some values, or [`LOWEST`].
#[derive(Clone, Copy)]
pub struct Max(pub f32);

impl Summary for Max {
    const EMPTY: Self = Self(LOWEST);

    fn merge(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self(change(self.0))
    }
}

/// Merges the warp's summaries by a butterfly reduction, so that every lane has the result.
///
/// # Safety
///
/// All 32 lanes must call.
#[inline(always)]
pub unsafe fn warp_merge<S: Summary>(mut summary: S) -> S {
    for distance in [16, 8, 4, 2, 1] {
        // SAFETY: all 32 lanes are here.
        let exchange =
            |number| unsafe { warp_shuffle_xor(FULL_MASK, number, distance, WARP_SIZE).0 };
        summary = summary.merge(summary.map(exchange));
    }
    summary
}

/// Merges the block's summaries, so that every thread has the result.
///
/// # Safety
///
/// Every thread of the block must call. `scratch` must have an element for each warp, and is free
/// for another use only once the block has passed a further barrier.
#[inline(always)]
pub unsafe fn block_merge<S: Summary>(summary: S, scratch: SharedArray<S>) -> S {
    let (warp, lane) = (thread::thread_idx_x() / WARP_SIZE, lane_id());
    // SAFETY: every thread is here, and warps are whole.
    let of_warp = unsafe { warp_merge(summary) };
    if lane == 0 {
        // SAFETY: each warp has an element of its own.
        unsafe { scratch.write(warp as usize, of_warp) };
    }
    // Without this, a thread could read a warp's summary that is not there yet.
    thread::sync_threads();

    // Every warp merges them all, which saves a second barrier.
    let mut of_other = S::EMPTY;
    if lane < thread::block_dim_x() / WARP_SIZE {
        // SAFETY: warp number `lane` exists, and wrote this before the barrier.
        of_other = unsafe { scratch.read(lane as usize) };
    }
    // SAFETY: the whole warp is here.
    unsafe { warp_merge(of_other) }
}

/// How many of a row's values a thread keeps in its registers.
pub const KEPT: usize = 16;
/// The widest row that a block can keep.
pub const WIDEST: usize = 1024 * KEPT;

/// The fewest whole warps' worth of threads that can keep a row of `width` values.
pub const fn threads_to_keep(width: usize) -> usize {
    width.div_ceil(KEPT).next_multiple_of(WARP_SIZE as usize)
}

/// The [`KEPT`] columns that belong to this thread, in groups of `GROUP` neighbours. Neighbouring
/// threads take neighbouring groups. Some may lie beyond the end of the row.
///
/// If the width is a multiple of 4, every row starts on a 16-byte boundary, and one access can move a
/// group of 4. Otherwise `GROUP` must be 1.
#[derive(Clone, Copy)]
pub struct Share<const GROUP: usize> {
    width: u32,
}

impl<const GROUP: usize> Share<GROUP> {
    /// The block must have at least [`threads_to_keep`] threads, or some columns have no owner.
    #[inline(always)]
    pub fn of(width: usize) -> Self {
        const { assert!(GROUP == 1 || GROUP == 4) };
        Self {
            width: width as u32,
        }
    }

    /// Whether the row has this thread's value number `i`.
    #[inline(always)]
    pub fn has(self, i: usize) -> bool {
        self.column(i / GROUP) < self.width
    }

    /// This thread's values of a row, with `padding` for those that the row lacks. No load waits
    /// for another.
    ///
    /// # Safety
    ///
    /// `matrix` must start on a 16-byte boundary and have the row, whose width is whole groups.
    #[inline(always)]
    pub unsafe fn read(self, matrix: &[f32], row: usize, padding: f32) -> [f32; KEPT] {
        let start = matrix.as_ptr().wrapping_add(row * self.width as usize);
        let mut values = [padding; KEPT];
        for (i, group) in values.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
            if self.has(i * GROUP) {
                // SAFETY: the group is in the row, and one of 4 is aligned.
                unsafe {
                    let from = start.add(self.column(i) as usize);
                    match GROUP {
                        4 => group.copy_from_slice(&(*from.cast::<Float4>()).to_array()),
                        _ => group[0] = *from,
                    }
                }
            }
        }
        values
    }

    /// Writes those of this thread's values that the row has.
    ///
    /// # Safety
    ///
    /// As for [`Self::read`], and no other block may use the row.
    #[inline(always)]
    pub unsafe fn write(self, matrix: *mut f32, row: usize, values: [f32; KEPT]) {
        let start = matrix.wrapping_add(row * self.width as usize);
        for (i, group) in values.as_chunks::<GROUP>().0.iter().enumerate() {
            if self.has(i * GROUP) {
                // SAFETY: the group is in the row and this thread's alone, and one of 4 is aligned.
                unsafe {
                    let to = start.add(self.column(i) as usize);
                    match group[..] {
                        [x, y, z, w] => *to.cast() = Float4::new(x, y, z, w),
                        _ => *to = group[0],
                    }
                }
            }
        }
    }

    /// Where one of this thread's groups starts.
    #[inline(always)]
    fn column(self, group: usize) -> u32 {
        (group as u32 * thread::block_dim_x() + thread::thread_idx_x()) * GROUP as u32
    }
}
