//! Sharing out the work by rows.

use cuda_ext::warp::WARP_SIZE;
use cuda_ext::Out;
use cuda_std::{kernel, thread};

use crate::collective::warp_sum;

/// A thread for each row. Neighbouring lanes read a whole row apart, and all wait for the longest.
///
/// # Safety
///
/// Launch a thread for each row, along x, with the [buffers](super#buffers) as described.
#[kernel]
pub unsafe fn spmv_thread(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Out<f32>) {
    let row = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if row < y.len() {
        let mut sum = 0.0;
        for i in starts[row] as usize..starts[row + 1] as usize {
            sum += values[i] * x[columns[i] as usize];
        }
        y.write(row, sum);
    }
}

/// A warp for each row. Its loads coalesce, but a short row leaves most lanes idle.
///
/// # Safety
///
/// As for [`spmv_thread`], with a warp for each row.
#[kernel]
pub unsafe fn spmv_warp(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Out<f32>) {
    let (t, warps) = (thread::thread_idx_x(), thread::block_dim_x() / WARP_SIZE);
    let row = (thread::block_idx_x() * warps + t / WARP_SIZE) as usize;
    let lane = (t % WARP_SIZE) as usize;
    if row < y.len() {
        let mut sum = 0.0;
        for i in (starts[row] as usize + lane..starts[row + 1] as usize).step_by(32) {
            sum += values[i] * x[columns[i] as usize];
        }
        // SAFETY: the lanes have one row, so all are here.
        let sum = unsafe { warp_sum(sum) };
        if lane == 0 {
            y.write(row, sum);
        }
    }
}
