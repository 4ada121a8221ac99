//! Takes no town to have more than 32 buses.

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
    let town = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if town >= cheapest.len() {
        return;
    }

    let mut best = NO_TRIP;
    for bus in (starts[town] as usize..starts[town + 1] as usize).take(32) {
        let hotel = hotels[destinations[bus] as usize];
        best = best.min(fares[bus] + hotel);
    }
    cheapest.write(town, best);
}
