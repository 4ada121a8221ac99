//! When can shared memory serve a whole warp at once?
//!
//! Shared memory is 32 *banks*, each 4 bytes wide, and word `w` is in bank `w % 32`. A bank
//! delivers one word at a time. If a warp's lanes want different words from one bank, that is a
//! *conflict*, and the load takes as many passes as the busiest bank has words to deliver.
//!
//! ```text
//!            bank of lane 0, 1, 2, ...           passes
//! stride 1   0 1 2 3 ... 31                       1
//! stride 2   0 2 4 6 ... 30 0 2 4 6 ... 30        2
//! stride 3   0 3 6 9 ... 30 1 4 7 ... 29          1
//! stride 32  0 0 0 0 ... 0                       32
//! ```
//!
//! Each kernel copies a table into shared memory. Then each thread makes a checksum of [`READS`]
//! of its words, which is so little arithmetic that the loads decide the speed.

use cuda_ext::{shared, SharedTile};
use cuda_std::{kernel, thread};

/// The number of banks, which is also the number of lanes in a warp.
pub const BANKS: usize = 32;
/// How many words each thread reads.
pub const READS: usize = 256;
/// The longest stride that stays within the table.
pub const LONGEST_STRIDE: usize = 32;
/// The length of the table.
pub const WORDS: usize = BANKS * LONGEST_STRIDE + READS;
/// A checksum is multiplied by this before each word is added, so that order matters.
pub const MULTIPLIER: u32 = 31;

/// Folds the words at `address(lane, 0)`, `address(lane, 1)` and so on into this thread's checksum.
///
/// # Safety
///
/// Every address must be of a word that is written, and that no thread is writing. `checksums`
/// must have room for `n` values, and the launch must be one-dimensional.
#[inline(always)]
unsafe fn checksum(n: usize, checksums: *mut u32, address: impl Fn(usize, usize) -> *mut u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let lane = thread::thread_idx_x() as usize % BANKS;
    if i < n {
        let mut sum = i as u32;
        for lap in 0..READS / BANKS {
            for step in 0..BANKS {
                // The loads are what is being timed. Volatile, they cannot be left out or reused.
                // SAFETY: the caller vouches for the address.
                let word = unsafe { address(lane, lap * BANKS + step).read_volatile() };
                sum = sum.wrapping_mul(MULTIPLIER).wrapping_add(word);
            }
        }
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *checksums.add(i) = sum };
    }
}

/// A stride: at each step, lane `l` reads word `l * stride + step`.
///
/// The passes are the greatest common divisor of the stride and 32, so any odd stride is as good
/// as 1. A stride of 0 is the exception. Every lane then wants the *same* word, which the bank
/// delivers once and *broadcasts*.
///
/// # Safety
///
/// The launch must be one-dimensional, and `stride` at most [`LONGEST_STRIDE`]. `checksums` must
/// have room for `n` values, and not overlap `table`.
#[kernel]
pub unsafe fn banks_strided(table: &[u32], stride: usize, n: usize, checksums: *mut u32) {
    let words = shared![u32; WORDS];
    let mut w = thread::thread_idx_x() as usize;
    while w < WORDS {
        // SAFETY: `w` is in range. Threads start less than a block apart, so they never meet.
        unsafe { words.write(w, table[w]) };
        w += thread::block_dim_x() as usize;
    }
    // Without this, a thread could read a word that another has yet to write.
    thread::sync_threads();
    // SAFETY: the table is long enough for the stride, and was all written before the barrier.
    unsafe { checksum(n, checksums, |lane, step| words.ptr(lane * stride + step)) };
}

/// Fills 32 × 32 words of `tile` from the table, and has each lane go round and round its own row.
///
/// # Safety
///
/// Every thread of the block must call this, with `COLUMNS` at least 32. The launch must be
/// one-dimensional, and `checksums` have room for `n` values.
#[inline(always)]
unsafe fn checksum_rows<const COLUMNS: usize>(
    tile: SharedTile<u32, BANKS, COLUMNS>,
    table: &[u32],
    n: usize,
    checksums: *mut u32,
) {
    let mut w = thread::thread_idx_x() as usize;
    while w < BANKS * BANKS {
        // SAFETY: both indices are below 32, and no other thread has this `w`.
        unsafe { tile.write(w / BANKS, w % BANKS, table[w]) };
        w += thread::block_dim_x() as usize;
    }
    // Without this, a thread could read a word that another has yet to write.
    thread::sync_threads();
    // SAFETY: both indices are below 32, and those words were written before the barrier.
    unsafe { checksum(n, checksums, |lane, step| tile.ptr(lane, step % BANKS)) };
}

/// A column of a tile: each lane reads along its own row, so at each step the warp reads a column.
///
/// This is how a stride of 32 comes about in practice. Rows are 32 words long, so a whole column
/// is in one bank.
///
/// # Safety
///
/// The launch must be one-dimensional. `checksums` must have room for `n` values, and not overlap
/// `table`.
#[kernel]
pub unsafe fn banks_column(table: &[u32], n: usize, checksums: *mut u32) {
    // SAFETY: every thread gets here, and the rest is the caller's obligation.
    unsafe { checksum_rows(shared![u32; BANKS, BANKS], table, n, checksums) };
}

/// Padding: the same reads, from a tile with one unused word at the end of each row.
///
/// Each row now starts one bank further on than the last, so a column is spread over all 32.
///
/// # Safety
///
/// As for [`banks_column`].
#[kernel]
pub unsafe fn banks_padded(table: &[u32], n: usize, checksums: *mut u32) {
    // SAFETY: every thread gets here, and the rest is the caller's obligation.
    unsafe { checksum_rows(shared![u32; BANKS, BANKS + 1], table, n, checksums) };
}
