//! This solves a spot-the-difference puzzle, by listing the pixels at which two pictures differ.
//! Every one of them queues at the same counter for its slot. Let each warp go there once.
//!
//! The book's `rank_among` is the lesson's own function, and is in no library. Write yours.
//!
//! - `left`, `right`: the two pictures.
//! - `places`: where the index of each pixel that differs goes, from slot 0, with no gaps and in
//!   any order. Leave any spare slots at its end alone.
//! - `count`: starts at 0, and must end as the number of differences.
//!
//! Launch: blocks of 64 threads, enough for a thread for each pixel.
//!
//! Budget, for 1,000 pixels in 32 warps: 32 atomic updates of global memory, no atomic collisions
//! and 140 global load requests.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_shuffle_idx, warp_vote_ballot, FULL_MASK, WARP_SIZE};
use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each pixel at least. `right` must be as long as
/// `left`, `places` must have room for every difference, and `count` must point to 0.
#[kernel]
pub unsafe fn spot_differences(left: &[u32], right: &[u32], places: Out<u32>, count: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // TODO: take all of a warp's slots with one atomic.
    if i < left.len() && left[i] != right[i] {
        let slot = count.add(0, 1);
        places.write(slot as usize, i as u32);
    }
}
