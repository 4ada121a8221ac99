//! The thread of a basket's first item adds up the whole basket.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Atomics;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each item at least. `bills` must hold a 0 for
/// each customer.
#[kernel]
pub unsafe fn add_up_bills(customers: &[u32], prices: &[u32], bills: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < prices.len() && (i == 0 || customers[i - 1] != customers[i]) {
        let basket = (i..prices.len()).take_while(|&item| customers[item] == customers[i]);
        bills.add(customers[i] as usize, basket.map(|item| prices[item]).sum());
    }
}
