//! How can a mean and a variance be found quickly, and still be accurate?
//!
//! Layer normalisation gives each row a mean of 0 and a variance of 1. It then scales and shifts
//! each column by numbers that the model has learnt:
//!
//! ```text
//! output[i] = (input[i] - mean) / sqrt(variance + EPSILON) * weights[i] + biases[i]
//! ```
//!
//! # The launch
//!
//! Every kernel needs a block for each row, and all but the last one of [`BLOCK`] threads. `input`
//! and `output` must hold the rows, of `width` values each, and `statistics` an element for each
//! row. `weights` and `biases` must hold `width` values. What is written must overlap nothing else.

use core::array;

use cuda_ext::fast::rsqrt;
use cuda_ext::{launch_bounds, shared, Out};
use cuda_std::{kernel, thread};

use crate::collective::MOST_WARPS;
use crate::rows::{block_merge, Share, Sum, Summary, KEPT, WIDEST};

/// The threads in a block, for all but the last kernel.
pub const BLOCK: usize = 256;
/// Keeps a row of equal values from being divided by zero.
pub const EPSILON: f32 = 1e-5;

/// What normalising a row needs to know of it.
#[repr(C)]
#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Statistics {
    pub mean: f32,
    pub variance: f32,
}

impl Statistics {
    fn normalise(self, value: f32) -> f32 {
        (value - self.mean) * rsqrt(self.variance + EPSILON)
    }
}

/// The block's row.
fn own_row(input: &[f32], width: usize) -> &[f32] {
    &input[thread::block_idx_x() as usize * width..][..width]
}

/// This thread's columns.
fn columns(width: usize) -> impl Iterator<Item = usize> {
    (thread::thread_idx_x() as usize..width).step_by(BLOCK)
}

/// One pass finds the row's mean, and a second the mean of the squared distances from it.
///
/// # Safety
///
/// See [the launch](self#the-launch).
#[kernel]
pub unsafe fn layer_norm_two_passes(input: &[f32], statistics: Out<Statistics>, width: usize) {
    let x = own_row(input, width);

    let sum = columns(width).map(|i| x[i]).sum();
    // SAFETY: every thread is here, and the scratch is new.
    let Sum(sum) = unsafe { block_merge(Sum(sum), shared![Sum; MOST_WARPS]) };
    let mean = sum / width as f32;

    let squares = columns(width).map(|i| (x[i] - mean) * (x[i] - mean)).sum();
    // SAFETY: every thread is here, and the scratch is new.
    let Sum(squares) = unsafe { block_merge(Sum(squares), shared![Sum; MOST_WARPS]) };
    let variance = squares / width as f32;

    if thread::thread_idx_x() == 0 {
        statistics.write(
            thread::block_idx_x() as usize,
            Statistics { mean, variance },
        );
    }
}

/// Normalises each row by the statistics that an earlier launch has found.
///
/// # Safety
///
/// See [the launch](self#the-launch).
#[kernel]
pub unsafe fn layer_norm_apply(
    input: &[f32],
    statistics: &[Statistics],
    weights: &[f32],
    biases: &[f32],
    output: Out<f32>,
    width: usize,
) {
    let (row, x) = (thread::block_idx_x() as usize, own_row(input, width));
    let statistics = statistics[row];
    for i in columns(width) {
        output.write(
            row * width + i,
            statistics.normalise(x[i]) * weights[i] + biases[i],
        );
    }
}

/// How many values there are, their mean, and the sum of their squared distances from it.
#[derive(Clone, Copy)]
struct Moments {
    count: f32,
    mean: f32,
    squares: f32,
}

impl Moments {
    fn of(value: f32) -> Self {
        Self {
            count: 1.0,
            mean: value,
            squares: 0.0,
        }
    }

    fn statistics(self) -> Statistics {
        Statistics {
            mean: self.mean,
            variance: self.squares / self.count,
        }
    }
}

impl Summary for Moments {
    const EMPTY: Self = Self {
        count: 0.0,
        mean: 0.0,
        squares: 0.0,
    };

    /// Welford's update, in Chan's form for two sets. Only the gap between the means is squared, so
    /// it does not matter how large they are.
    fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let gap = other.mean - self.mean;
        let step = gap * (other.count / count.max(1.0));
        Self {
            count,
            mean: self.mean + step,
            squares: self.squares + other.squares + self.count * gap * step,
        }
    }

    fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self {
            count: change(self.count),
            mean: change(self.mean),
            squares: change(self.squares),
        }
    }
}

/// The statistics of the block's row, from one pass over it.
///
/// # Safety
///
/// Every thread of the block must call, and only once.
#[inline(always)]
unsafe fn in_one_pass(x: &[f32]) -> Statistics {
    let mut own = Moments::EMPTY;
    for i in columns(x.len()) {
        own = own.merge(Moments::of(x[i]));
    }
    // SAFETY: every thread is here, and the scratch is new.
    unsafe { block_merge(own, shared![Moments; MOST_WARPS]) }.statistics()
}

/// The mean and the variance come from a single pass.
///
/// # Safety
///
/// See [the launch](self#the-launch).
#[kernel]
pub unsafe fn layer_norm_one_pass(input: &[f32], statistics: Out<Statistics>, width: usize) {
    // SAFETY: every thread is here.
    let found = unsafe { in_one_pass(own_row(input, width)) };
    if thread::thread_idx_x() == 0 {
        statistics.write(thread::block_idx_x() as usize, found);
    }
}

/// The block that finds a row's statistics applies them too, while the row is still in the cache.
///
/// # Safety
///
/// See [the launch](self#the-launch).
#[kernel]
pub unsafe fn layer_norm_fused(
    input: &[f32],
    weights: &[f32],
    biases: &[f32],
    output: Out<f32>,
    width: usize,
) {
    let (row, x) = (thread::block_idx_x() as usize, own_row(input, width));
    // SAFETY: every thread is here.
    let statistics = unsafe { in_one_pass(x) };
    for i in columns(width) {
        output.write(
            row * width + i,
            statistics.normalise(x[i]) * weights[i] + biases[i],
        );
    }
}

/// The row is read once, 16 bytes at a time, and kept in the block's registers. A second pass over
/// those costs no load, so this goes back to the two simple sums.
///
/// # Safety
///
/// See [the launch](self#the-launch). `width` must be at most [`WIDEST`], and blocks have
/// [`threads_to_keep`](crate::rows::threads_to_keep) threads. The buffers must start on 16-byte
/// boundaries, as every device allocation does.
#[kernel]
#[launch_bounds(WIDEST / KEPT)]
pub unsafe fn layer_norm_wide(
    input: &[f32],
    weights: &[f32],
    biases: &[f32],
    output: *mut f32,
    width: usize,
) {
    // SAFETY: the width is whole groups, and the rest is the caller's obligation.
    unsafe {
        match width % 4 {
            0 => in_registers::<4>(input, weights, biases, output, width),
            _ => in_registers::<1>(input, weights, biases, output, width),
        }
    }
}

/// One access moves `GROUP` values. The compiler makes a copy of this for each size of group.
///
/// # Safety
///
/// As for [`layer_norm_wide`], and `width` must be a multiple of `GROUP`.
#[inline(always)]
unsafe fn in_registers<const GROUP: usize>(
    input: &[f32],
    weights: &[f32],
    biases: &[f32],
    output: *mut f32,
    width: usize,
) {
    let (row, share) = (thread::block_idx_x() as usize, Share::<GROUP>::of(width));
    // SAFETY: the buffer is aligned, and has a row for each block.
    let x = unsafe { share.read(input, row, 0.0) };

    // SAFETY: every thread is here, and the scratch is new.
    let Sum(sum) = unsafe { block_merge(Sum(x.iter().sum()), shared![Sum; MOST_WARPS]) };
    let mean = sum / width as f32;

    // The padding added nothing to the sum, but it is far from the mean.
    let distance = |i| if share.has(i) { x[i] - mean } else { 0.0 };
    let squares = (0..KEPT).map(|i| distance(i) * distance(i)).sum();
    // SAFETY: every thread is here, and the scratch is new.
    let Sum(squares) = unsafe { block_merge(Sum(squares), shared![Sum; MOST_WARPS]) };
    let statistics = Statistics {
        mean,
        variance: squares / width as f32,
    };

    // SAFETY: each is aligned, and is one row.
    let (weights, biases) = unsafe { (share.read(weights, 0, 0.0), share.read(biases, 0, 0.0)) };
    let y = array::from_fn(|i| statistics.normalise(x[i]) * weights[i] + biases[i]);
    // SAFETY: the buffer is aligned, and the row is this block's.
    unsafe { share.write(output, row, y) };
}
