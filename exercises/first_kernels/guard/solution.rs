//! The grid is rounded up to whole blocks, so the last block may have threads with no sample. The
//! guard, `i < clean.len()`, leaves them with nothing to do.
//!
//! It must cover the write as well as the read. Reading past the end of a slice panics, but a raw
//! pointer writes over whatever lies there, and a GPU rarely complains.

use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `fuzzy` must be as long as `clean`, and not overlap it.
#[kernel]
pub unsafe fn fuzz(clean: &[i32], fuzzy: *mut i32, limit: i32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < clean.len() {
        let sample = clean[i].max(-limit).min(limit);
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *fuzzy.add(i) = sample };
    }
}
