//! Ranks the lanes by a scan of shuffles, with no ballot. The last lane has the warp's total.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_shuffle_idx, warp_shuffle_up, FULL_MASK, WARP_SIZE};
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
    let mut so_far = u32::from(differs);
    for distance in [1, 2, 4, 8, 16] {
        // SAFETY: all 32 lanes are here.
        let below = unsafe { warp_shuffle_up(FULL_MASK, so_far, distance, WARP_SIZE).0 };
        if lane >= distance {
            so_far += below;
        }
    }
    let mut first = 0;
    if lane == 31 && so_far > 0 {
        first = count.add(0, so_far);
    }
    // SAFETY: all 32 lanes are here.
    let first = unsafe { warp_shuffle_idx(FULL_MASK, first, 31, WARP_SIZE).0 };
    if differs {
        places.write((first + so_far - 1) as usize, i as u32);
    }
}
