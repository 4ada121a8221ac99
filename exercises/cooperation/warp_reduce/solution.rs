//! A butterfly: lanes swap totals in pairs, then pairs swap with pairs, and so on.
//!
//! Both sides of a swap end with the same sum, so after five steps every lane has the whole warp's.
//! A lane with an empty chair brings 0 and stays, because other lanes' sums pass through it.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::warp::{warp_shuffle_xor, FULL_MASK, WARP_SIZE};
use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch blocks of whole warps, with a thread for each diner at least. `bills` must be as long as
/// `orders`.
#[kernel]
pub unsafe fn table_bill(orders: &[u32], bills: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let mut total = if i < orders.len() { orders[i] } else { 0 };
    for distance in [1, 2, 4, 8, 16] {
        // SAFETY: all 32 lanes are here, those with empty chairs too.
        total += unsafe { warp_shuffle_xor(FULL_MASK, total, distance, WARP_SIZE).0 };
    }
    if i < orders.len() {
        bills.write(i, total);
    }
}
