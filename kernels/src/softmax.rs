//! How few times can a row be read, when every result depends on all of it?
//!
//! Softmax turns each row of *logits* into probabilities, which add up to 1:
//!
//! ```text
//! probability[i] = exp(logit[i] - max) / sum,   where sum adds up the row's exp(logit[j] - max)
//! ```
//!
//! Taking away the row's maximum changes no quotient, and keeps `exp` from overflowing. A logit of
//! −∞ is *masked*, and gets probability 0. So does all of a row that has nothing else.
//!
//! # Buffers
//!
//! `logits` and `probabilities` must each hold the same whole number of rows of `width` values, and
//! must not overlap.

use cuda_ext::fast::exp;
use cuda_ext::warp::{lane_id, WARP_SIZE};
use cuda_ext::{launch_bounds, shared, Out};
use cuda_std::{kernel, thread};

use crate::collective::MOST_WARPS;
use crate::rows::{block_merge, warp_merge, Max, Share, Sum, Summary, KEPT, LOWEST, WIDEST};

/// The threads in a block, for all but the last kernel.
pub const BLOCK: usize = 256;
/// The threads in a warp.
pub const LANES: usize = WARP_SIZE as usize;

/// One over a row's sum. That is 0 only if the whole row is masked.
#[inline(always)]
fn reciprocal(sum: f32) -> f32 {
    if sum == 0.0 {
        0.0
    } else {
        1.0 / sum
    }
}

/// Thread `row` makes the CPU's three passes over its row.
///
/// A warp's lanes are a whole row apart, so no access is coalesced.
///
/// # Safety
///
/// Launch at least a thread for each row, in one dimension, with [these buffers](self#buffers).
#[kernel]
pub unsafe fn softmax_thread(logits: &[f32], probabilities: Out<f32>, width: usize) {
    let row = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let Some(x) = logits.get(row * width..(row + 1) * width) else {
        return;
    };
    let columns = || 0..width;

    let max = columns().fold(LOWEST, |max, i| max.max(x[i]));
    let sum = columns().map(|i| exp(x[i] - max)).sum();
    for i in columns() {
        probabilities.write(row * width + i, exp(x[i] - max) * reciprocal(sum));
    }
}

/// A warp takes a row, and each lane every 32nd column, so that accesses coalesce.
///
/// # Safety
///
/// Launch at least a whole warp for each row, in one dimension, with [these buffers](self#buffers).
#[kernel]
pub unsafe fn softmax_warp(logits: &[f32], probabilities: Out<f32>, width: usize) {
    let warps = (thread::block_dim_x() / WARP_SIZE) as usize;
    let row = thread::block_idx_x() as usize * warps + thread::thread_idx_x() as usize / LANES;
    let Some(x) = logits.get(row * width..(row + 1) * width) else {
        return;
    };
    let columns = || (lane_id() as usize..width).step_by(LANES);

    let max = columns().fold(LOWEST, |max, i| max.max(x[i]));
    // SAFETY: a warp's lanes have the same row, so all of them are here.
    let Max(max) = unsafe { warp_merge(Max(max)) };
    let sum = columns().map(|i| exp(x[i] - max)).sum();
    // SAFETY: all of them are here too.
    let Sum(sum) = unsafe { warp_merge(Sum(sum)) };
    for i in columns() {
        probabilities.write(row * width + i, exp(x[i] - max) * reciprocal(sum));
    }
}

/// A block takes a row. Fewer rows are then under way at once, and each for a shorter time, so the
/// cache is likelier to have a row still when it is read again.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each row, with [these buffers](self#buffers).
#[kernel]
pub unsafe fn softmax_block(logits: &[f32], probabilities: Out<f32>, width: usize) {
    let row = thread::block_idx_x() as usize;
    let x = &logits[row * width..][..width];
    let columns = || (thread::thread_idx_x() as usize..width).step_by(BLOCK);

    let max = columns().fold(LOWEST, |max, i| max.max(x[i]));
    // SAFETY: every thread is here, and the scratch is new.
    let Max(max) = unsafe { block_merge(Max(max), shared![Max; MOST_WARPS]) };
    let sum = columns().map(|i| exp(x[i] - max)).sum();
    // SAFETY: every thread is here, and the scratch is new.
    let Sum(sum) = unsafe { block_merge(Sum(sum), shared![Sum; MOST_WARPS]) };
    for i in columns() {
        probabilities.write(row * width + i, exp(x[i] - max) * reciprocal(sum));
    }
}

/// All that softmax needs to know of some logits: their maximum, and the sum of `exp(logit - max)`.
#[derive(Clone, Copy)]
struct Normaliser {
    max: f32,
    sum: f32,
}

impl Normaliser {
    /// A single logit is its own maximum, and `exp(0)` is 1.
    fn of(logit: f32) -> Self {
        Self {
            max: logit,
            sum: 1.0,
        }
    }

    fn probability(self, logit: f32) -> f32 {
        exp(logit - self.max) * reciprocal(self.sum)
    }
}

impl Summary for Normaliser {
    const EMPTY: Self = Self {
        max: LOWEST,
        sum: 0.0,
    };

    /// Each sum is rescaled, to what it would have been with the new maximum from the start.
    fn merge(self, other: Self) -> Self {
        let max = self.max.max(other.max);
        let sum = self.sum * exp(self.max - max) + other.sum * exp(other.max - max);
        Self { max, sum }
    }

    fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self {
            max: change(self.max),
            sum: change(self.sum),
        }
    }
}

/// Online softmax: one pass finds both the maximum and the sum, so the row is read only twice.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each row, with [these buffers](self#buffers).
#[kernel]
pub unsafe fn softmax_online(logits: &[f32], probabilities: Out<f32>, width: usize) {
    let row = thread::block_idx_x() as usize;
    let x = &logits[row * width..][..width];
    let columns = || (thread::thread_idx_x() as usize..width).step_by(BLOCK);

    let mut own = Normaliser::EMPTY;
    for i in columns() {
        own = own.merge(Normaliser::of(x[i]));
    }
    // SAFETY: every thread is here, and the scratch is new.
    let whole = unsafe { block_merge(own, shared![Normaliser; MOST_WARPS]) };
    for i in columns() {
        probabilities.write(row * width + i, whole.probability(x[i]));
    }
}

/// The row is read once, 16 bytes at a time, and kept in the block's registers.
///
/// Each thread takes the powers of its own values against its own maximum. Once the block has
/// merged, one factor corrects them all.
///
/// # Safety
///
/// `width` must be at most [`WIDEST`]. Launch a block of
/// [`threads_to_keep`](crate::rows::threads_to_keep) for each row. [The buffers](self#buffers) must
/// start on 16-byte boundaries, as every device allocation does.
#[kernel]
#[launch_bounds(WIDEST / KEPT)]
pub unsafe fn softmax_registers(logits: &[f32], probabilities: *mut f32, width: usize) {
    // SAFETY: the width is whole groups, and the rest is the caller's obligation.
    unsafe {
        match width % 4 {
            0 => in_registers::<4>(logits, probabilities, width),
            _ => in_registers::<1>(logits, probabilities, width),
        }
    }
}

/// One access moves `GROUP` values. The compiler makes a copy of this for each size of group.
///
/// # Safety
///
/// As for [`softmax_registers`], and `width` must be a multiple of `GROUP`.
#[inline(always)]
unsafe fn in_registers<const GROUP: usize>(logits: &[f32], probabilities: *mut f32, width: usize) {
    let (row, share) = (thread::block_idx_x() as usize, Share::<GROUP>::of(width));
    // SAFETY: the buffer is aligned, and has a row for each block.
    let x = unsafe { share.read(logits, row, f32::NEG_INFINITY) };

    let max = x.into_iter().fold(LOWEST, f32::max);
    let powers = x.map(|logit| exp(logit - max));
    let sum = powers.iter().sum();
    // SAFETY: every thread is here, and the scratch is new.
    let whole = unsafe { block_merge(Normaliser { max, sum }, shared![Normaliser; MOST_WARPS]) };
    let factor = whole.probability(max);
    // SAFETY: the buffer is aligned, and the row is this block's.
    unsafe { share.write(probabilities, row, powers.map(|power| power * factor)) };
}
