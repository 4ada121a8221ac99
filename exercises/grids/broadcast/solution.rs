//! A third dimension brings a third index, a third guard, and a longer step: from one frame to the
//! next is `width * height` pixels.
//!
//! Each input leaves out the indices that it does not depend on, which is called broadcasting. The
//! slide is the same in every frame, and the lamp the same for every pixel. Any number of threads
//! may read one value; only the writes must be kept apart.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// `video` must hold `lamp.len()` × `height` × `width` values, and overlap neither input.
#[kernel]
pub unsafe fn project(slide: &[u32], lamp: &[u32], video: Out<u32>, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    let frame = (thread::block_idx_z() * thread::block_dim_z() + thread::thread_idx_z()) as usize;
    if column < width && row < height && frame < lamp.len() {
        let pixel = (row * width + column) as usize;
        let frame_start = frame * (width * height) as usize;
        video.write(frame_start + pixel, slide[pixel] * lamp[frame]);
    }
}
