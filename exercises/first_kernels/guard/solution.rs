//! The grid is rounded up to whole blocks, so the last block may have threads with no sample. The
//! guard, `i < clean.len()`, leaves them with nothing to do.
//!
//! It must cover the write as well as the read. Going past the end of a slice or an `Out` panics.
//! In CUDA C it writes over whatever lies there, and a GPU rarely complains.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `fuzzy` must be as long as `clean`, and not overlap it.
#[kernel]
pub unsafe fn fuzz(clean: &[i32], fuzzy: Out<i32>, limit: i32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < clean.len() {
        let sample = clean[i].max(-limit).min(limit);
        fuzzy.write(i, sample);
    }
}
