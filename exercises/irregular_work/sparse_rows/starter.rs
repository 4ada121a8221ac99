//! A weekend away costs a bus fare, plus the hotel where the bus ends. Find the cheapest from each
//! town.
//!
//! Few pairs of towns have a bus, so the timetable is kept as compressed sparse rows, with a row
//! for each town. If `starts` is 0, 2, 2, 5, then buses 0 and 1 leave town 0, none leaves town 1,
//! and buses 2, 3 and 4 leave town 2.
//!
//! - `starts`: each town's first bus, and at the end the number of buses.
//! - `destinations`, `fares`: the town that each bus goes to, and what it costs. These are the
//!   matrix's columns and values.
//! - `hotels`: the price of each town's hotel.
//! - `cheapest`: where each town's lowest cost goes, or `NO_TRIP` if no bus leaves it.
//!
//! Launch: blocks of 64 threads, enough for a thread for each town.

#![allow(unused)]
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
    // TODO: go through this town's buses, and write `cheapest[town]`.
}
