//! Lane 0 goes through all of its warp's pixels alone.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::lane_id;
use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each pixel at least. `right` must be as long as
/// `left`, `places` must have room for every difference, and `count` must point to 0.
#[kernel]
pub unsafe fn spot_differences(left: &[u32], right: &[u32], places: Out<u32>, count: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if lane_id() == 0 {
        let differing = || (i..left.len().min(i + 32)).filter(|&pixel| left[pixel] != right[pixel]);
        let first = count.add(0, differing().count() as u32) as usize;
        for (rank, pixel) in differing().enumerate() {
            places.write(first + rank, pixel as u32);
        }
    }
}
