//! Five posts hold four planks. A guard must cover the furthest element that the thread touches,
//! and here that is `posts[i + 1]`, not `posts[i]`.
//!
//! `i < posts.len() - 1` says the same, except that it would wrap round for an empty slice.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `planks` must have room for one length between each two
/// neighbouring posts, and not overlap `posts`.
#[kernel]
pub unsafe fn cut_planks(posts: &[u32], planks: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i + 1 < posts.len() {
        planks.write(i, posts[i + 1] - posts[i]);
    }
}
