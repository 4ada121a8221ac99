//! Saves shared memory by doing every stage in the output.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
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
    let t = thread::thread_idx_x() as usize;
    let first = thread::block_idx_x() as usize * LENGTH;
    for k in (t..LENGTH).step_by(THREADS) {
        strengths.write(first + k, signals[first + k]);
    }
    // Without this, a butterfly could read a sample before it is written.
    thread::sync_threads();

    for span in [1, 2, 4, 8, 16, 32, 64, 128] {
        for pair in [t, t + THREADS] {
            // Each group of `2 * span` values has `span` pairs.
            let k = pair / span * (2 * span) + pair % span;
            let (a, b) = butterfly(strengths.read(first + k), strengths.read(first + k + span));
            strengths.write(first + k, a);
            strengths.write(first + k + span, b);
        }
        // Without this, a thread could read a value that another has yet to replace.
        thread::sync_threads();
    }
}
