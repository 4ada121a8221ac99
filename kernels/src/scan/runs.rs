//! Tiles in which each thread loads, scans and stores a run of neighbouring values.

use cuda_ext::shared;

use super::RUN;
use crate::collective::{block_scan, MOST_WARPS};
use crate::words::Word4;

/// Turns each thread's run into running sums from the start of the tile, and gives the tile's total.
///
/// A thread scans its own run with a plain loop. Only the runs' totals need the block's help.
///
/// # Safety
///
/// Every thread of the block must call, and only once.
#[inline(always)]
pub unsafe fn scan_tile(mut run: [u32; RUN]) -> ([u32; RUN], u32) {
    for k in 1..RUN {
        run[k] = run[k].wrapping_add(run[k - 1]);
    }
    let own = run[RUN - 1];
    // SAFETY: every thread is here, and the scratch is new.
    let block = unsafe { block_scan(own, shared![u32; MOST_WARPS]) };
    let before = block.running.wrapping_sub(own);
    (run.map(|sum| sum.wrapping_add(before)), block.total)
}

/// The [`RUN`] values from `start` on, with zeros for any past the end. A whole run takes two loads.
///
/// # Safety
///
/// `array` must hold `len` values and start on a 16-byte boundary. `start` must be a multiple of
/// [`RUN`], and no other thread may write this run.
#[inline(always)]
pub unsafe fn load_run(array: *const u32, len: usize, start: usize) -> [u32; RUN] {
    let mut run = [0; RUN];
    if start + RUN <= len {
        for k in 0..RUN / 4 {
            // SAFETY: the four values are in range and aligned.
            let Word4(four) = unsafe { *array.add(start + 4 * k).cast() };
            run[4 * k..][..4].copy_from_slice(&four);
        }
    } else {
        for (k, value) in run.iter_mut().enumerate() {
            if start + k < len {
                // SAFETY: it is in range.
                *value = unsafe { *array.add(start + k) };
            }
        }
    }
    run
}

/// Writes `run` from `start` on, with `offset` added to each value, stopping at the array's end.
///
/// # Safety
///
/// As for [`load_run`], and no other thread may read this run either.
#[inline(always)]
pub unsafe fn store_run(array: *mut u32, len: usize, start: usize, run: [u32; RUN], offset: u32) {
    let run = run.map(|sum| sum.wrapping_add(offset));
    if start + RUN <= len {
        for k in 0..RUN / 4 {
            let four = Word4([run[4 * k], run[4 * k + 1], run[4 * k + 2], run[4 * k + 3]]);
            // SAFETY: the four values are in range and aligned.
            unsafe { *array.add(start + 4 * k).cast() = four };
        }
    } else {
        for (k, &value) in run.iter().enumerate() {
            if start + k < len {
                // SAFETY: it is in range.
                unsafe { *array.add(start + k) = value };
            }
        }
    }
}
