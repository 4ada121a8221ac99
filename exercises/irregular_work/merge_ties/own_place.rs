//! Each thread takes four runners, and searches the other race for how many are ahead of each.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// The runners that each thread places.
const SHARE: usize = 4;

/// # Safety
///
/// Launch a thread for each [`SHARE`] runners at least. `ranking` must be as long as both lists
/// together.
#[kernel]
pub unsafe fn rank_runners(morning: &[u32], evening: &[u32], ranking: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    for runner in SHARE * i..ranking.len().min(SHARE * (i + 1)) {
        let place = match runner.checked_sub(morning.len()) {
            None => runner + evening.partition_point(|&time| time < morning[runner]),
            Some(e) => e + morning.partition_point(|&time| time <= evening[e]),
        };
        ranking.write(place, runner as u32);
    }
}
