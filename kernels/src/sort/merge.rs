//! Merge sort, in which every thread does the same amount of every pass.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// How many keys of the output a thread writes, and so the length of the first sorted runs.
pub const SHARE: usize = 8;

/// Sorts each run of [`SHARE`] keys, in one thread's registers.
///
/// # Safety
///
/// Launch a thread for each run, along x.
#[kernel]
pub unsafe fn sort_first_runs(keys: Out<u32>) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let start = t * SHARE;
    let mut run = [u32::MAX; SHARE];
    for (k, key) in run.iter_mut().enumerate() {
        if start + k < keys.len() {
            *key = keys.read(start + k);
        }
    }
    for end in (1..SHARE).rev() {
        for k in 0..end {
            (run[k], run[k + 1]) = (run[k].min(run[k + 1]), run[k].max(run[k + 1]));
        }
    }
    for (k, &key) in run.iter().enumerate() {
        if start + k < keys.len() {
            keys.write(start + k, key);
        }
    }
}

/// Merges each pair of sorted runs of `run` keys. A thread finds where its share of the output
/// begins in both, and merges from there as a CPU would.
///
/// # Safety
///
/// Launch a thread for each [`SHARE`] keys, along x. `run` must be a multiple of that. `merged` must
/// be as long as `keys`, and not overlap it.
#[kernel]
pub unsafe fn sort_merge_runs(keys: &[u32], merged: Out<u32>, run: usize) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let start = t * SHARE;
    if start >= keys.len() {
        return;
    }
    let done = start % (2 * run);
    let pair = &keys[start - done..keys.len().min(start - done + 2 * run)];
    let (a, b) = pair.split_at(run.min(pair.len()));

    let mut i = taken_from_a(a, b, done);
    let mut j = done - i;
    for slot in start..keys.len().min(start + SHARE) {
        if j == b.len() || (i < a.len() && a[i] <= b[j]) {
            merged.write(slot, a[i]);
            i += 1;
        } else {
            merged.write(slot, b[j]);
            j += 1;
        }
    }
}

/// How many of the first `done` keys of the merge come from `a`. Of equal keys, `a`'s go first.
#[inline(always)]
fn taken_from_a(a: &[u32], b: &[u32], done: usize) -> usize {
    let (mut low, mut high) = (done.saturating_sub(b.len()), done.min(a.len()));
    while low < high {
        let i = (low + high) / 2;
        // If `a[i]` goes before the last key that `b` would have to give, `i` is too few.
        if a[i] <= b[done - 1 - i] {
            low = i + 1;
        } else {
            high = i;
        }
    }
    low
}
