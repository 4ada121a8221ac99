//! Sharing out the work by steps of [the path](super::path).

use cuda_ext::Atomics;
use cuda_std::{kernel, thread};

use super::path::{ending_step, rows_ended};

/// How many steps a thread takes.
pub const SHARE: usize = 8;

/// Each thread finds its own stretch of the path. A row may be cut between threads, so all add to `y`.
///
/// # Safety
///
/// Launch a thread for each [`SHARE`] steps, along x, with the [buffers](super#buffers) as described.
/// `y` must start as zeros.
#[kernel]
pub unsafe fn spmv_merge(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: Atomics<f32>,
) {
    let t = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let (rows, steps) = (y.len() as u32, (y.len() + values.len()) as u32);
    let first = t * SHARE as u32;

    let (mut row, mut sum) = (rows_ended(starts, first), 0.0);
    for step in first..steps.min(first + SHARE as u32) {
        if step == ending_step(starts, row) {
            y.add(row as usize, sum);
            (row, sum) = (row + 1, 0.0);
        } else {
            let i = (step - row) as usize;
            sum += values[i] * x[columns[i] as usize];
        }
    }
    if row < rows {
        y.add(row as usize, sum);
    }
}
