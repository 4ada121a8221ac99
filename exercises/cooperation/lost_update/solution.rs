//! A plain update is a load, an addition and a store, and another thread's can fall between
//! them.
//!
//! An atomic makes the three one step. The payments still happen in any order, but every order
//! gives the same balances. A barrier could not help, as it does not reach other blocks.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Atomics;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch a thread for each payment at least. `payers` and `payees` must be as long as `amounts`,
/// and hold only indices into `balances`.
#[kernel]
pub unsafe fn settle_up(payers: &[u32], payees: &[u32], amounts: &[i32], balances: Atomics<i32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < amounts.len() {
        let (payer, payee) = (payers[i] as usize, payees[i] as usize);
        balances.sub(payer, amounts[i]);
        balances.add(payee, amounts[i]);
    }
}
