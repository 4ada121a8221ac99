//! A sorting network: which keys are compared is fixed beforehand, whatever their values.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// One step of the network. Key `i` meets key `i ^ partner_bits`, and the lesser goes first.
///
/// Think of the array as padded to a power of two, with keys greater than any other. Those would
/// never move, so a comparison with one is simply left out.
///
/// # Safety
///
/// Launch a thread for each key, along x.
#[kernel]
pub unsafe fn sort_bitonic_step(keys: Out<u32>, partner_bits: usize) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let partner = i ^ partner_bits;
    // The pair belongs to the lower of its two threads.
    if i < partner && partner < keys.len() {
        let (first, second) = (keys.read(i), keys.read(partner));
        if first > second {
            keys.write(i, second);
            keys.write(partner, first);
        }
    }
}
