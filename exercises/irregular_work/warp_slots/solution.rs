//! A ballot tells every lane which lanes need a slot. All of its ones are the slots that the warp
//! needs, and the ones below a lane's own bit are that lane's rank among them.
//!
//! Lane 0 reserves the slots, whether or not it needs one itself, and a shuffle tells the others
//! where they begin. No lane may leave early, since the ballot and the shuffle name all 32.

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
    let lane = lane_id();
    let differs = i < left.len() && left[i] != right[i];
    // SAFETY: all 32 lanes are here, even those that have no pixel.
    let votes = unsafe { warp_vote_ballot(FULL_MASK, differs) };

    let mut first = 0;
    if lane == 0 {
        first = count.add(0, votes.count_ones());
    }
    // SAFETY: all 32 lanes are here.
    let first = unsafe { warp_shuffle_idx(FULL_MASK, first, 0, WARP_SIZE).0 };

    if differs {
        let lanes_below = (1 << lane) - 1;
        let rank = (votes & lanes_below).count_ones();
        places.write((first + rank) as usize, i as u32);
    }
}
