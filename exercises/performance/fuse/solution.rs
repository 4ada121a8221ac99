//! The three passes are fused into one. A pixel stays in a register from bath to bath, and only the
//! finished one is stored. A kernel that waits for memory gets faster in step with the bytes saved.
//!
//! This is possible because each step needs only the same pixel from the step before. A step that
//! needed its neighbours, such as a blur, would have to wait for other threads.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

const WHITE: u32 = 255;

fn brighten(pixel: u32) -> u32 {
    (2 * pixel).min(WHITE)
}

fn remove_haze(pixel: u32, haze: u32) -> u32 {
    pixel.saturating_sub(haze)
}

fn invert(pixel: u32) -> u32 {
    WHITE - pixel
}

/// # Safety
///
/// The launch must be one-dimensional. `print` must be as long as `negative`, and not overlap it.
#[kernel]
pub unsafe fn develop(negative: &[u32], print: Out<u32>, haze: u32) {
    let mut i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    while i < negative.len() {
        let pixel = invert(remove_haze(brighten(negative[i]), haze));
        print.write(i, pixel);
        i += stride;
    }
}
