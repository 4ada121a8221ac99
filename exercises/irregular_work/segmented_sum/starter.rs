//! A supermarket's belt carries one customer's shopping after another's. Baskets differ too much in
//! size to have a thread each, so each item has one. But now the lanes of a basket all queue to add
//! to the same bill. Let them add up their prices first.
//!
//! A basket is a row of a sparse matrix: it may be empty, or stretch over several warps.
//!
//! - `customers`: whose each item is, in rising order.
//! - `prices`: each item's price.
//! - `bills`: starts as zeros, and must end with each customer's total.
//!
//! Launch: blocks of 64 threads, enough for a thread for each item.
//!
//! Budget, for 1,000 items in 32 warps: no atomic collisions, 64 atomic requests, 320 global load
//! requests, 400 shared load requests and 5,000 warp instructions.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, warp_shuffle_down, warp_shuffle_up, FULL_MASK, WARP_SIZE};
use cuda_ext::Atomics;
use cuda_std::{kernel, thread};

/// The customer of a lane that has no item.
const NOBODY: u32 = u32::MAX;

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each item at least. `bills` must hold a 0 for
/// each customer.
#[kernel]
pub unsafe fn add_up_bills(customers: &[u32], prices: &[u32], bills: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // TODO: let only one lane of a warp add to each bill.
    if i < prices.len() {
        bills.add(customers[i] as usize, prices[i]);
    }
}
