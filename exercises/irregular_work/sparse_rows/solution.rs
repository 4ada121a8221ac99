//! A row ends where the next begins, so a town's buses are `starts[town]..starts[town + 1]`. For a
//! town with none that range is empty, and needs no test of its own.
//!
//! This is a sparse matrix-vector product with a minimum for its sum, and an addition for its
//! product. Repeating such a step finds shortest paths.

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
    for bus in starts[town] as usize..starts[town + 1] as usize {
        let hotel = hotels[destinations[bus] as usize];
        best = best.min(fares[bus] + hotel);
    }
    cheapest.write(town, best);
}
