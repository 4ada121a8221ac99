//! The lanes go to the bills one at a time. Nothing collides, and nothing is saved.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{lane_id, WARP_SIZE};
use cuda_ext::Atomics;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each item at least. `bills` must hold a 0 for
/// each customer.
#[kernel]
pub unsafe fn add_up_bills(customers: &[u32], prices: &[u32], bills: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let item = (i < prices.len()).then(|| (customers[i], prices[i]));
    for turn in 0..WARP_SIZE {
        if let Some((customer, price)) = item.filter(|_| lane_id() == turn) {
            bills.add(customer as usize, price);
        }
        // Without this, the compiler could merge the turns into one.
        thread::sync_threads();
    }
}
