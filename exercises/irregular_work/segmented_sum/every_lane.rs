//! Asks every lower lane in turn for its price: 31 rounds, where five would do.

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
    let lane = lane_id();
    let (customer, price) = if i < prices.len() {
        (customers[i], prices[i])
    } else {
        (NOBODY, 0)
    };

    let mut sum = price;
    for distance in 1..WARP_SIZE {
        // SAFETY: all 32 lanes are here, even those that have no item.
        let (their_customer, their_price) = unsafe {
            (
                warp_shuffle_up(FULL_MASK, customer, distance, WARP_SIZE).0,
                warp_shuffle_up(FULL_MASK, price, distance, WARP_SIZE).0,
            )
        };
        if lane >= distance && their_customer == customer {
            sum += their_price;
        }
    }

    // SAFETY: all 32 lanes are here.
    let next_customer = unsafe { warp_shuffle_down(FULL_MASK, customer, 1, WARP_SIZE).0 };
    let is_last = lane == WARP_SIZE - 1 || next_customer != customer;
    if is_last && customer != NOBODY {
        bills.add(customer as usize, sum);
    }
}
