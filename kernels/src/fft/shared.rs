//! A row stays in shared memory, so global memory is read once and written once.

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

use super::complex::Complex;
use super::{butterfly, places, reversed, BLOCK, WIDEST};

/// A block takes one row through every stage.
///
/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each row, with the [buffers](super#buffers) as described.
/// The width must be at most [`WIDEST`].
#[kernel]
pub unsafe fn fft_shared(input: &[Complex], twiddles: &[Complex], output: Out<Complex>) {
    let points = checked_shared![Complex; WIDEST];
    let (t, width) = (thread::thread_idx_x() as usize, twiddles.len());
    let start = thread::block_idx_x() as usize * width;
    for i in (t..width).step_by(BLOCK) {
        points.write(reversed(i as u32, width as u32) as usize, input[start + i]);
    }

    let mut half = 1;
    while half < width {
        // Without this, a butterfly could read a point that another thread has yet to write.
        thread::sync_threads();
        for j in (t..width / 2).step_by(BLOCK) {
            let (i, twiddle) = places(j, half);
            let (sum, difference) =
                butterfly(points.read(i), points.read(i + half), twiddles[twiddle]);
            points.write(i, sum);
            points.write(i + half, difference);
        }
        half *= 2;
    }

    // Without this, a point could be copied out before the last stage has written it.
    thread::sync_threads();
    for i in (t..width).step_by(BLOCK) {
        output.write(start + i, points.read(i));
    }
}
