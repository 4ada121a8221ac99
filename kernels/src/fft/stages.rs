//! The rows stay in global memory, and the end of each launch is the barrier between stages.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

use super::complex::Complex;
use super::{butterfly, places, reversed};

/// Copies each row to `output`, in bit-reversed order.
///
/// # Safety
///
/// Launch a thread for each point, along x, with the [buffers](super#buffers) as described.
#[kernel]
pub unsafe fn fft_reorder(input: &[Complex], output: Out<Complex>, width: u32) {
    let i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    if (i as usize) < input.len() {
        let column = i % width;
        output.write(
            i as usize,
            input[(i - column + reversed(column, width)) as usize],
        );
    }
}

/// One stage, in place. No butterfly reaches across rows, so the rows can be taken as one long array.
///
/// # Safety
///
/// Launch a thread for each two points, along x. `half` must be a stage's.
#[kernel]
pub unsafe fn fft_stage(twiddles: &[Complex], points: Out<Complex>, half: usize) {
    let j = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if j < points.len() / 2 {
        let (i, twiddle) = places(j, half);
        let (sum, difference) = butterfly(points.read(i), points.read(i + half), twiddles[twiddle]);
        points.write(i, sum);
        points.write(i + half, difference);
    }
}
