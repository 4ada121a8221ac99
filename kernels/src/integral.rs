//! What do the copies cost?
//!
//! The area under 4/(1 + x²) from 0 to 1 is π. Cut it into strips, and take each strip's height at
//! its midpoint:
//!
//! ```text
//! for i in 0..steps { x = (i + 0.5) * width; sum += 4 / (1 + x * x) }
//! area = sum * width
//! ```
//!
//! The kernels all do this same arithmetic. They differ in what has to travel between the host and
//! the device: 16 bytes a strip, then 8, then 8 in all.

use cuda_ext::{checked_shared, Atomics, Out};
use cuda_std::{kernel, thread};

/// Threads in a block: six warps. It need not be a power of two.
pub const BLOCK: u32 = 192;

fn height(x: f64) -> f64 {
    4.0 / (1.0 + x * x)
}

/// The middle of strip `i`.
pub fn midpoint(i: u32, width: f64) -> f64 {
    (f64::from(i) + 0.5) * width
}

/// The host uploads every x. Thread `i` finds the height of strip `i`, and the host adds them up.
///
/// # Safety
///
/// The launch must be one-dimensional. `heights` must be as long as `xs`, and not overlap it.
#[kernel]
pub unsafe fn integral_upload(xs: &[f64], heights: Out<f64>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < xs.len() {
        heights.write(i, height(xs[i]));
    }
}

/// Thread `i` makes its own x, which is far cheaper than being sent it. The upload is gone.
///
/// # Safety
///
/// The launch must be one-dimensional, and `heights` must hold `steps` values.
#[kernel]
pub unsafe fn integral_generate(steps: u32, width: f64, heights: Out<f64>) {
    let i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    if i < steps {
        heights.write(i as usize, height(midpoint(i, width)));
    }
}

/// The device adds the heights up too, so that only their total comes back.
///
/// Each thread sums the strips of a grid-stride loop, one thread sums its block's, and the blocks
/// add theirs to `total`. The `reduce` lesson explains these tools, and finds better ways.
///
/// # Safety
///
/// The launch must be one-dimensional, in blocks of [`BLOCK`]. `total` must hold one zero.
#[kernel]
pub unsafe fn integral_reduce(steps: u32, width: f64, total: Atomics<f64>) {
    let sums = checked_shared![f64; BLOCK as usize];
    let t = thread::thread_idx_x();

    let mut sum = 0.0;
    let mut i = thread::block_idx_x() * BLOCK + t;
    while i < steps {
        sum += height(midpoint(i, width));
        i += thread::grid_dim_x() * BLOCK;
    }
    sums.write(t as usize, sum);

    // Without this, thread 0 could read a sum that its owner has not yet written.
    thread::sync_threads();

    if t == 0 {
        let block_sum: f64 = (0..sums.len()).map(|t| sums.read(t)).sum();
        total.add(0, block_sum);
    }
}
