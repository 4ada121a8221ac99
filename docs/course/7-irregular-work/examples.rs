//! The small kernels of chapter 7's first page. Each is for one block of 8 threads.

use cuda_ext::Out;
use cuda_ext::warp::{lane_id, warp_match_bits, warp_vote_ballot};
use cuda_std::{kernel, thread};

/// The eight lanes that exist.
const MASK: u32 = 0b1111_1111;

/// Each lane learns which lanes hold an odd value, and how many of those are below it.
///
/// # Safety
///
/// Launch one block of 8 threads, with 8 elements in each buffer.
#[kernel]
pub unsafe fn vote(values: &[u32], ballots: Out<u32>, ranks: Out<u32>) {
    let t = thread::thread_idx_x() as usize;
    // SAFETY: all eight lanes are here.
    let ballot = unsafe { warp_vote_ballot(MASK, values[t] % 2 == 1) };
    let lower = (1 << lane_id()) - 1;
    ballots.write(t, ballot);
    ranks.write(t, (ballot & lower).count_ones());
}

/// Each lane learns how many lower lanes hold the same value as it does. Values are below 16.
///
/// # Safety
///
/// As for [`vote`].
#[kernel]
pub unsafe fn repeats(values: &[u32], ranks: Out<u32>) {
    let t = thread::thread_idx_x() as usize;
    // SAFETY: all eight lanes are here.
    let peers = unsafe { warp_match_bits::<4>(MASK, values[t]) };
    let lower = (1 << lane_id()) - 1;
    ranks.write(t, (peers & lower).count_ones());
}
