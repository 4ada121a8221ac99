//! A fence needs a plank from each post to the next. This kernel works out how long to cut them,
//! and falls over at the end of the garden. Fix it.
//!
//! - `posts` holds each post's distance from the gate, nearest first. There are at least two.
//! - `planks` has room for the length of each plank, and no more.
//!
//! The launch has at least one thread for each post.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// The launch must be one-dimensional. `planks` must have room for one length between each two
/// neighbouring posts, and not overlap `posts`.
#[kernel]
pub unsafe fn cut_planks(posts: &[u32], planks: Out<u32>) {
    // TODO: something in this function goes one step too far.
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < posts.len() {
        planks.write(i, posts[i + 1] - posts[i]);
    }
}
