//! The search predicts what the merges of all the threads before will take, so it must break ties
//! as they do. With `<` in the search and `<=` in the merge, a tie across the edge of a share gave
//! the morning's runner to both threads, and the evening's to neither.
//!
//! Ties go to the first list in both, which keeps equal times in the order of their numbers. That
//! is what makes a merge sort stable.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// The places that each thread fills.
const SHARE: usize = 4;

/// How many of the best `places` runners come from the morning's race.
fn from_morning(morning: &[u32], evening: &[u32], places: usize) -> usize {
    let mut low = places.saturating_sub(evening.len());
    let mut high = places.min(morning.len());
    while low < high {
        let middle = (low + high) / 2;
        if morning[middle] <= evening[places - middle - 1] {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// # Safety
///
/// Launch a thread for each [`SHARE`] runners at least. `ranking` must be as long as both lists
/// together.
#[kernel]
pub unsafe fn rank_runners(morning: &[u32], evening: &[u32], ranking: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let first = SHARE * i;
    if first >= ranking.len() {
        return;
    }

    // The next runner of each race.
    let mut m = from_morning(morning, evening, first);
    let mut e = first - m;
    for place in first..ranking.len().min(first + SHARE) {
        if e == evening.len() || (m < morning.len() && morning[m] <= evening[e]) {
            ranking.write(place, m as u32);
            m += 1;
        } else {
            ranking.write(place, (morning.len() + e) as u32);
            e += 1;
        }
    }
}
