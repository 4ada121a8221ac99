//! An old projector shows one slide while its lamp flickers. Make the video: in every frame, each
//! pixel is the slide's pixel times the lamp's brightness in that frame.
//!
//! - `slide` holds `height` rows of `width` pixels, row after row.
//! - `lamp` holds one brightness for each frame.
//! - `video` has room for `lamp.len()` frames, one after another, each laid out like the slide.
//!
//! Blocks and the grid are three-dimensional: x is the column, y the row and z the frame. The grid
//! is rounded up in all three, so there is at least one thread for each pixel of each frame.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// `video` must hold `lamp.len()` × `height` × `width` values, and overlap neither input.
#[kernel]
pub unsafe fn project(slide: &[u32], lamp: &[u32], video: Out<u32>, width: u32, height: u32) {
    // TODO: find this thread's column, row and frame, and write that pixel of the video.
}
