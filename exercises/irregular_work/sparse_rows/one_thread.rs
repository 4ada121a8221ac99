//! Thread 0 does every town.

#![deny(unsafe_op_in_unsafe_fn)]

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
    if i == 0 {
        for town in 0..cheapest.len() {
            let mut best = NO_TRIP;
            for bus in starts[town] as usize..starts[town + 1] as usize {
                let hotel = hotels[destinations[bus] as usize];
                best = best.min(fares[bus] + hotel);
            }
            cheapest.write(town, best);
        }
    }
}
