//! A scan that needs no messages between blocks, because there is only one.

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

use super::BLOCK;

/// One block walks along the array, and carries the sum so far from each stretch to the next.
///
/// Within a stretch, each thread adds the element 1 to its left, then 2, then 4… After each round
/// an element holds the sum of twice as many values. Only one multiprocessor has any work.
///
/// # Safety
///
/// Launch one block of [`BLOCK`] threads. `sums` must be as long as `values`, and not overlap it.
#[kernel]
pub unsafe fn scan_one_block(values: &[u32], sums: Out<u32>) {
    let cache = checked_shared![u32; BLOCK];
    let t = thread::thread_idx_x() as usize;
    let (mut start, mut carry) = (0, 0_u32);
    while start < values.len() {
        let i = start + t;
        let mut sum = values.get(i).copied().unwrap_or(0);
        cache.write(t, sum);

        let mut distance = 1;
        while distance < BLOCK {
            // Without this, a thread could read its neighbour's element before it is written.
            thread::sync_threads();
            if t >= distance {
                sum = sum.wrapping_add(cache.read(t - distance));
            }
            // Without this, a thread could overwrite its element before its neighbour has read it.
            thread::sync_threads();
            cache.write(t, sum);
            distance *= 2;
        }
        if i < values.len() {
            sums.write(i, carry.wrapping_add(sum));
        }

        // Without this, a thread could read the stretch's total before it is written.
        thread::sync_threads();
        carry = carry.wrapping_add(cache.read(BLOCK - 1));
        // Without this, the next stretch could overwrite the total before everyone has read it.
        thread::sync_threads();
        start += BLOCK;
    }
}
