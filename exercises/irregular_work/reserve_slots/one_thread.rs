//! Thread 0 fills the whole drum.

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
    if i == 0 {
        let mut slot = 0;
        for (guest, &tickets) in bought.iter().enumerate() {
            for _ in 0..tickets {
                drum.write(slot, guest as u32);
                slot += 1;
            }
        }
        filled.add(0, slot as u32);
    }
}
