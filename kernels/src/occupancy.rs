//! How many warps can a multiprocessor keep at hand, and does it matter?
//!
//! While one warp waits for memory, the multiprocessor runs another. *Occupancy* is the warps that it
//! holds, as a share of the most that it could. Three things limit it: the number of blocks that it
//! can hold, their shared memory, and their registers. The host runs each kernel here at several
//! block sizes, beside the driver's occupancy calculator.

use cuda_std::{kernel, thread};

/// How many words of state each thread of the heavier kernels keeps.
pub const STATE: usize = 64;
/// How often it goes over them.
pub const PASSES: u32 = 4;
pub const FACTOR: u32 = 0x9e37_79b1;

/// Few registers: thread `i` multiplies element `i`.
///
/// It does little but wait for memory, so it needs many warps. Only the block size limits them: an
/// H200's multiprocessor holds at most 32 blocks, and 32 blocks of one warp fill half of it. Small
/// blocks that end this soon also leave it waiting for the next to start, which no calculator shows.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `input`, and not overlap it.
#[kernel]
pub unsafe fn occupancy_light(input: &[u32], output: *mut u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = input[i].wrapping_mul(FACTOR) };
    }
}

/// Spreads `seed` over an array, and mixes each of the first `words` words with the next.
#[inline(always)]
fn churn(seed: u32, passes: u32, words: usize) -> u32 {
    let mut state = [0; STATE];
    for (k, word) in state.iter_mut().enumerate() {
        *word = seed ^ k as u32;
    }
    for _ in 0..passes {
        for k in 0..words {
            let next = state[(k + 1) % STATE];
            state[k] = state[k].wrapping_mul(FACTOR).wrapping_add(next >> 7);
        }
    }
    state.into_iter().fold(0, u32::wrapping_add)
}

/// Many registers: thread `i` churns element `i`.
///
/// Once the loop is unrolled every index is a constant, so the array becomes 64 registers. Fewer
/// warps fit now, and the largest block does not fit at all. But each warp has plenty to do.
///
/// # Safety
///
/// As for [`occupancy_light`].
#[kernel]
pub unsafe fn occupancy_registers(input: &[u32], output: *mut u32, passes: u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = churn(input[i], passes, STATE) };
    }
}

/// A spilled array: the same, but the number of words is known only when the kernel runs.
///
/// The index is a variable now, and a register cannot be chosen by a variable. So the array moves to
/// local memory, which despite its name lies off the chip, behind the caches.
///
/// # Safety
///
/// As for [`occupancy_light`].
#[kernel]
pub unsafe fn occupancy_spilled(input: &[u32], output: *mut u32, passes: u32, words: usize) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = churn(input[i], passes, words) };
    }
}
