//! A fun run has a morning race and an evening race, and one ranking for both. Some runners are in
//! it twice, and others not at all. Fix it.
//!
//! Each thread fills four places. It searches the merge path for where its share begins, and merges
//! from there. Of runners with the same time, the one with the lower number must come first.
//!
//! - `morning`, `evening`: each race's times in minutes, in rising order. Either may be empty. The
//!   morning's runners are numbered from 0, and the evening's numbers follow on.
//! - `ranking`: where the runners' numbers go, fastest first.
//!
//! Launch: blocks of 64 threads, enough for a thread for each four runners.
//!
//! Budget, for 1,023 runners: 1,000 global load requests.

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
        if morning[middle] < evening[places - middle - 1] {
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
    // TODO: make each share begin just where the one before it ends.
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
