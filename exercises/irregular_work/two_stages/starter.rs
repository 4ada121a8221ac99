//! 256 phones talk at once, each in its own pattern of pluses and minuses. A Walsh-Hadamard
//! transform of the signal finds how strong each is. It has the butterflies of an FFT, with no
//! twiddles and no bit reversal: a stage replaces each two values that are `span` apart with their
//! sum and their difference.
//!
//! This kernel goes to shared memory and back for each of the eight stages. Do more than one stage
//! on each trip.
//!
//! - `signals`: 256 samples of each signal.
//! - `strengths`: where the 256 results for each go.
//!
//! Launch: a block of 64 threads for each signal, which is a thread for each four samples.
//!
//! Budget, for each signal: 48 shared load requests, where this takes 72, and 16 global load
//! requests.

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

    // TODO: keep values in registers from one stage to the next.
    for span in [1, 2, 4, 8, 16, 32, 64, 128] {
        for pair in [t, t + THREADS] {
            // Each group of `2 * span` values has `span` pairs.
            let k = pair / span * (2 * span) + pair % span;
            let (a, b) = butterfly(row.read(k), row.read(k + span));
            row.write(k, a);
            row.write(k + span, b);
        }
        // Without this, a thread could read a value that another has yet to replace.
        thread::sync_threads();
    }

    for k in (t..LENGTH).step_by(THREADS) {
        strengths.write(first + k, row.read(k));
    }
}
