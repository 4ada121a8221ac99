//! A dark beacon is lit when its keeper sees a flame on another hill. This kernel finds the beacons
//! to light next, by having every flame signal to all that it can see. By now most are burning, so
//! nearly every signal is wasted. Turn the search round.
//!
//! - `starts`, `in_sight`: the beacons that each one can see, as compressed sparse rows. If one
//!   sees another, the other sees it too.
//! - `flames`: the height of each beacon's flame, or `DARK`.
//! - `newly_lit`: starts as zeros, and must get a 1 for each dark beacon that can see a flame.
//!
//! Launch: blocks of 64 threads, enough for a thread for each beacon.
//!
//! Budget, for 150 beacons of which about three quarters burn: 90 global load requests, and no
//! atomics.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{Atomics, Out};
use cuda_std::{kernel, thread};

const DARK: u32 = 0;

/// # Safety
///
/// Launch a thread for each beacon at least. `newly_lit` must hold a 0 for each beacon.
#[kernel]
pub unsafe fn light_beacons(starts: &[u32], in_sight: &[u32], flames: &[u32], newly_lit: Out<u32>) {
    let beacon = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // TODO: find the same beacons, and look along far fewer lines of sight.
    if beacon >= flames.len() || flames[beacon] == DARK {
        return;
    }

    for &other in &in_sight[starts[beacon] as usize..starts[beacon + 1] as usize] {
        if flames[other as usize] == DARK {
            Atomics::new(newly_lit).exchange(other as usize, 1);
        }
    }
}
