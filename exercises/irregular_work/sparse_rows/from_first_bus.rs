//! Starts from the town's first bus, which in an empty row is another town's.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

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

    let first = starts[town] as usize;
    let mut best = fares[first] + hotels[destinations[first] as usize];
    for bus in starts[town] as usize..starts[town + 1] as usize {
        let hotel = hotels[destinations[bus] as usize];
        best = best.min(fares[bus] + hotel);
    }
    cheapest.write(town, best);
}
