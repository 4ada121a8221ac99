//! How do several devices share one job?
//!
//! A dot product is a sum, so it can be cut anywhere:
//!
//! ```text
//! dot(a, b) = dot(a[..k], b[..k]) + dot(a[k..], b[k..])
//! ```
//!
//! A launch runs on one device, and the kernel never learns that there are others. The host gives
//! each device a piece, and adds up what comes back.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

/// Threads in a block: a power of two, so that the sums can be halved down to one.
pub const BLOCK: u32 = 256;

/// Each block sums the products of a grid-stride loop into its own element of `partials`.
///
/// The sums are `f64`, so that where the arrays were cut barely shows in the answer.
///
/// # Safety
///
/// The launch must be one-dimensional, in blocks of [`BLOCK`]. `partials` must hold a value for
/// each block.
#[kernel]
pub unsafe fn multi_device_dot(a: &[f32], b: &[f32], partials: *mut f64) {
    let sums = shared![f64; BLOCK as usize];
    let t = thread::thread_idx_x() as usize;

    let mut sum = 0.0;
    let mut i = (thread::block_idx_x() * BLOCK) as usize + t;
    while i < a.len() {
        sum += f64::from(a[i]) * f64::from(b[i]);
        i += (thread::grid_dim_x() * BLOCK) as usize;
    }
    // SAFETY: there is one element for each thread of the block.
    unsafe { sums.write(t, sum) };

    let mut half = BLOCK as usize / 2;
    while half > 0 {
        // Without this, a thread could read its partner's sum before the partner has written it.
        thread::sync_threads();
        if t < half {
            // SAFETY: this round writes only the lower half, each thread its own element.
            unsafe { sums.write(t, sums.read(t) + sums.read(t + half)) };
        }
        half /= 2;
    }
    if t == 0 {
        // SAFETY: this thread wrote the last sum itself, and the partial is this block's alone.
        unsafe { *partials.add(thread::block_idx_x() as usize) = sums.read(0) };
    }
}
