//! Pairs the same values in both stages.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

const LENGTH: usize = 256;
const THREADS: usize = 64;

fn butterfly(a: i32, b: i32) -> (i32, i32) {
    (a + b, a - b)
}

/// # Safety
///
/// Launch a block of [`THREADS`] threads for each signal. `signals` and `strengths` must hold
/// [`LENGTH`] values for each.
#[kernel]
pub unsafe fn unmix(signals: &[i32], strengths: Out<i32>) {
    let row = checked_shared![i32; LENGTH];
    let t = thread::thread_idx_x() as usize;
    let first = thread::block_idx_x() as usize * LENGTH;
    for k in (t..LENGTH).step_by(THREADS) {
        row.write(k, signals[first + k]);
    }
    // Without this, a butterfly could read a sample before it is written.
    thread::sync_threads();

    for span in [1, 4, 16, 64] {
        // Each group of `4 * span` values has `span` sets of four.
        let k = t / span * (4 * span) + t % span;
        let places = [k, k + span, k + 2 * span, k + 3 * span];
        let [a, b, c, d] = places.map(|place| row.read(place));
        // The stage of `span`.
        let ((a, b), (c, d)) = (butterfly(a, b), butterfly(c, d));
        // The stage of `2 * span`.
        let ((a, b), (c, d)) = (butterfly(a, b), butterfly(c, d));
        for (place, value) in places.into_iter().zip([a, b, c, d]) {
            row.write(place, value);
        }
        // Without this, a thread could read a value that another has yet to replace.
        thread::sync_threads();
    }

    for k in (t..LENGTH).step_by(THREADS) {
        strengths.write(first + k, row.read(k));
    }
}
