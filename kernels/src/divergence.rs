//! What does a branch cost when the threads of a warp disagree?
//!
//! Even elements are stirred, and odd ones shaken:
//!
//! ```text
//! for i in 0..n { output[i] = if i % 2 == 0 { stir(input[i]) } else { shake(input[i]) } }
//! ```
//!
//! A warp issues one instruction at a time for all its 32 lanes. When they take different arms of a
//! branch, it runs both arms in turn, each with the other's lanes switched off. The two kernels here
//! do the same work and give the same result. They differ only in which thread takes which element.

use cuda_std::{kernel, thread};

const WARP: usize = 32;

/// One arm of the branch: long enough for arithmetic, not memory, to set the pace.
fn stir(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |x, _| (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d))
}

/// The other arm: different instructions, and as many.
fn shake(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |x, _| {
        (x ^ 0x5bd1_e995).rotate_left(13).wrapping_mul(0x297a_2d39)
    })
}

/// # Safety
///
/// `output` must be as long as `input`, and no other thread may have the same `i`.
unsafe fn process(i: usize, input: &[u32], output: *mut u32, rounds: u32) {
    if i < input.len() {
        let result = if i.is_multiple_of(2) {
            stir(input[i], rounds)
        } else {
            shake(input[i], rounds)
        };
        // SAFETY: `i` is in range, and this thread's alone.
        unsafe { *output.add(i) = result };
    }
}

/// Branching by lane: thread `t` takes element `t`.
///
/// Every warp holds 16 even elements and 16 odd ones, so it runs both arms, half empty.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `input`, and not overlap it.
#[kernel]
pub unsafe fn divergence_by_lane(input: &[u32], output: *mut u32, rounds: u32) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // SAFETY: each thread has a `t` of its own.
    unsafe { process(t, input, output, rounds) };
}

/// Branching by warp: of each 64 elements, one warp takes the even ones and the next the odd ones.
///
/// The branch is still there, but the lanes of a warp agree on it, so each warp runs one arm, full.
///
/// # Safety
///
/// As for [`divergence_by_lane`], with blocks of a multiple of 64 threads.
#[kernel]
pub unsafe fn divergence_by_warp(input: &[u32], output: *mut u32, rounds: u32) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let (warp, lane) = (t / WARP, t % WARP);
    let i = (warp / 2) * 2 * WARP + 2 * lane + warp % 2;
    // SAFETY: this only deals out the 64 elements of two warps in another order.
    unsafe { process(i, input, output, rounds) };
}
