//! Every raffle ticket goes into the drum, with its buyer's number on it. Some guests bought
//! several, and some none. Fill the drum from slot 0, with no gaps.
//!
//! Any order will do. If guests 0, 1 and 2 bought 2, 0 and 3 tickets, the drum may hold 0, 0, 2, 2,
//! 2, or 2, 2, 2, 0, 0.
//!
//! - `bought`: how many tickets each guest bought.
//! - `drum`: where the tickets go. Leave any spare slots at its end alone.
//! - `filled`: starts at 0, and must end as the number of tickets.
//!
//! Launch: blocks of 64 threads, enough for a thread for each guest.
//!
//! Budget, for 500 guests: 500 atomic updates of global memory, and 200 global load requests.

#![allow(unused)]
#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch a thread for each guest at least. `drum` must have room for every ticket, and `filled`
/// must point to 0.
#[kernel]
pub unsafe fn fill_drum(bought: &[u32], drum: Out<u32>, filled: Atomics<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // TODO: find slots that no other guest has, and write `i` to one for each ticket.
}
