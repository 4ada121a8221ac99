//! What happens when many threads update the same counter?
//!
//! ```text
//! for byte in bytes { bins[byte] += 1 }
//! ```
//!
//! So far, a thread's index has said where it writes. Here the data says, so any number of threads
//! can want the same bin at the same moment.

use cuda_ext::warp::{lane_id, WARP_SIZE};
use cuda_ext::{atomic, checked_shared, launch_bounds, shared, Atomics, Out};
use cuda_std::{kernel, thread};

use crate::words::Word4;

/// One for each value of a byte.
pub const BINS: usize = 256;

/// This thread's first element, and the distance to its next.
fn grid_stride() -> (usize, usize) {
    let first = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let stride = thread::grid_dim_x() * thread::block_dim_x();
    (first as usize, stride as usize)
}

/// Wrong on purpose: the CPU's loop, shared out as if the threads were independent.
///
/// Adding 1 is a load, an addition and a store. When two threads both load 7, both store 8, and a
/// count is lost.
///
/// # Safety
///
/// As for [`histogram_global`]; and even then it has a data race, unless only one thread runs.
#[kernel]
pub unsafe fn histogram_racy(bytes: &[u8], bins: Out<u64>) {
    let (mut i, stride) = grid_stride();
    while i < bytes.len() {
        let bin = bytes[i] as usize;
        bins.write(bin, bins.read(bin) + 1);
        i += stride;
    }
}

/// Global atomics: the load, the addition and the store become one indivisible step.
///
/// No count is lost. But updates to one address take turns, and the whole grid has just 256 bins.
///
/// # Safety
///
/// The launch must be one-dimensional. `bins` must hold [`BINS`] zeros, and not overlap `bytes`.
#[kernel]
pub unsafe fn histogram_global(bytes: &[u8], bins: Atomics<u64>) {
    let (mut i, stride) = grid_stride();
    while i < bytes.len() {
        bins.add(bytes[i] as usize, 1);
        i += stride;
    }
}

/// Shared atomics: each block counts into bins of its own, and adds them to the grid's at the end.
///
/// A thread competes only with its own block now, in memory on its own multiprocessor. Global
/// memory sees 256 updates from each block, however many bytes there are.
///
/// # Safety
///
/// As for [`histogram_global`], with blocks of at least [`BINS`] threads. Each block must count
/// fewer than 2³² bytes.
#[kernel]
pub unsafe fn histogram_shared(bytes: &[u8], bins: Atomics<u64>) {
    let counts = checked_shared![u32; BINS];
    let t = thread::thread_idx_x() as usize;
    if t < BINS {
        counts.write(t, 0);
    }
    // Without this, a thread could count into a bin that has not been cleared yet.
    thread::sync_threads();

    let (mut i, stride) = grid_stride();
    while i < bytes.len() {
        Atomics::new(counts).add(bytes[i] as usize, 1);
        i += stride;
    }
    // Without this, a thread could hand in a bin that others are still counting into.
    thread::sync_threads();

    if t < BINS {
        bins.add(t, u64::from(counts.read(t)));
    }
}

/// How many copies of the bins a block of [`histogram_tuned`] keeps: one for each lane.
const COPIES: usize = WARP_SIZE as usize;

/// 16 bytes with each load, and a copy of the bins for each lane.
///
/// Shared memory has 32 banks, and lanes that use the same bank take turns. Lane `l` counts in
/// column `l`, which lies wholly in bank `l`. So a warp's lanes never collide, whatever the data.
///
/// # Safety
///
/// As for [`histogram_shared`], and `bytes` must start on a 16-byte boundary.
#[kernel]
#[launch_bounds(1024, 2)]
pub unsafe fn histogram_tuned(bytes: &[u8], bins: *mut u64) {
    let counts = shared![u32; BINS, COPIES];
    let (t, lane) = (thread::thread_idx_x() as usize, lane_id() as usize);
    let mut cell = t;
    while cell < BINS * COPIES {
        // SAFETY: it is in range, and this thread's alone until the barrier.
        unsafe { counts.write(cell / COPIES, cell % COPIES, 0) };
        cell += thread::block_dim_x() as usize;
    }
    // Without this, a thread could count into a bin that has not been cleared yet.
    thread::sync_threads();

    // SAFETY: every byte has a row and every lane a column. Other warps use the same columns, but
    // between the barriers all do so atomically.
    let count = |byte: u8| unsafe { atomic::add(counts.ptr(byte as usize, lane), 1) };
    let (first, stride) = grid_stride();
    let (mut i, sixteens) = (first, bytes.len() / 16);
    while i < sixteens {
        // SAFETY: the 16 bytes are in range and aligned.
        let Word4(words) = unsafe { *bytes.as_ptr().cast::<Word4>().add(i) };
        for k in 0..16 {
            count((words[k / 4] >> (8 * (k % 4))) as u8);
        }
        i += stride;
    }
    // The first threads take the bytes left over, of which there are up to 15.
    if let Some(&byte) = bytes.get(16 * sixteens + first) {
        count(byte);
    }
    // Without this, a thread could hand in a bin that others are still counting into.
    thread::sync_threads();

    if t < BINS {
        let mut total = 0;
        for k in 0..COPIES {
            // SAFETY: the counting is over. Each lane starts at its own column, and so its own bank.
            total += unsafe { counts.read(t, (lane + k) % COPIES) };
        }
        // SAFETY: the grid's bins are only used atomically.
        unsafe { atomic::add(bins.add(t), u64::from(total)) };
    }
}
