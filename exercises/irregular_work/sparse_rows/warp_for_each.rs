//! A warp takes its 32 towns one after another, and its lanes share the buses of each.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_shuffle_xor, FULL_MASK, WARP_SIZE};
use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// The cost for a town that no bus leaves.
const NO_TRIP: u32 = u32::MAX;

/// # Safety
///
/// Launch a thread for each town at least.
#[kernel]
pub unsafe fn cheapest_trips(
    starts: &[u32],
    destinations: &[u32],
    fares: &[u32],
    hotels: &[u32],
    cheapest: Out<u32>,
) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let lane = lane_id() as usize;
    for town in i - lane..cheapest.len().min(i - lane + 32) {
        let mut best = NO_TRIP;
        for bus in (starts[town] as usize + lane..starts[town + 1] as usize).step_by(32) {
            best = best.min(fares[bus] + hotels[destinations[bus] as usize]);
        }
        for distance in [16, 8, 4, 2, 1] {
            // SAFETY: all 32 lanes have the same town, so all are here.
            best = best.min(unsafe { warp_shuffle_xor(FULL_MASK, best, distance, WARP_SIZE).0 });
        }
        if lane == town % 32 {
            cheapest.write(town, best);
        }
    }
}
