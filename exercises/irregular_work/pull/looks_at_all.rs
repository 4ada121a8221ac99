//! Pulls, but goes on looking after it has seen a flame.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

const DARK: u32 = 0;

/// # Safety
///
/// Launch a thread for each beacon at least. `newly_lit` must hold a 0 for each beacon.
#[kernel]
pub unsafe fn light_beacons(starts: &[u32], in_sight: &[u32], flames: &[u32], newly_lit: Out<u32>) {
    let beacon = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if beacon >= flames.len() || flames[beacon] != DARK {
        return;
    }

    for &other in &in_sight[starts[beacon] as usize..starts[beacon + 1] as usize] {
        if flames[other as usize] != DARK {
            newly_lit.write(beacon, 1);
        }
    }
}
