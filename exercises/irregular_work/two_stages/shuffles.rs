//! Does two stages in registers and five by shuffles. Only the one between the two warps needs
//! memory.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{warp_shuffle_xor, FULL_MASK, WARP_SIZE};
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
    let places = [0, 1, 2, 3].map(|quarter| t + quarter * THREADS);
    let [a, b, c, d] = places.map(|place| signals[first + place]);
    let ((a, b), (c, d)) = (butterfly(a, b), butterfly(c, d));
    let ((a, c), (b, d)) = (butterfly(a, c), butterfly(b, d));
    let half = |own: i32, other: i32, span: usize| {
        if t & span == 0 {
            own + other
        } else {
            other - own
        }
    };
    for (place, mut value) in places.into_iter().zip([a, b, c, d]) {
        for span in [1, 2, 4, 8, 16] {
            // SAFETY: all 32 lanes are here.
            let other = unsafe { warp_shuffle_xor(FULL_MASK, value, span, WARP_SIZE).0 };
            value = half(value, other, span as usize);
        }
        row.write(place, value);
    }
    // Without this, a thread could read the other warp's value before it is written.
    thread::sync_threads();
    for place in places {
        strengths.write(
            first + place,
            half(row.read(place), row.read(place ^ 32), 32),
        );
    }
}
