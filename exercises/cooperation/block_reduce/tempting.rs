//! Wrong: the last five rounds, which one warp plays alone, have no barrier.
//!
//! Older textbooks teach this, with volatile accesses, because a warp's lanes once ran in step.
//! They no longer have to.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const BLOCK: usize = 256;

/// # Safety
///
/// Launch a block of [`BLOCK`] threads for each station. `readings` must hold `days` values for
/// each, from 1 to [`BLOCK`], and `records` one.
#[kernel]
pub unsafe fn warmest(readings: &[i32], days: usize, records: *mut i32) {
    let best = shared![i32; BLOCK];
    let station = thread::block_idx_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let reading = if t < days {
        readings[station * days + t]
    } else {
        i32::MIN
    };
    // SAFETY: `t` is in range, and each thread has an element of its own.
    unsafe { best.write(t, reading) };

    let mut half = BLOCK / 2;
    while half > 0 {
        // Without this, a thread could meet its opponent before the opponent's last match is over.
        if half >= 32 {
            thread::sync_threads();
        }
        if t < half {
            // SAFETY: none. Both are in range, but the opponent may still be writing.
            unsafe {
                let winner = best.read(t).max(best.ptr(t + half).read_volatile());
                best.ptr(t).write_volatile(winner);
            }
        }
        half /= 2;
    }
    if t == 0 {
        // SAFETY: this thread wrote element 0 itself, and each block has a record of its own.
        unsafe { *records.add(station) = best.read(0) };
    }
}
