//! What does a launch cost, when each of a thousand small steps needs all of the one before?
//!
//! ```text
//! for _ in 0..steps {
//!     for i in 0..n { next[i] = 5 * now[i] + 4 * now[(2 * i + 1) % n] + 1 }
//!     swap(now, next)
//! }
//! ```
//!
//! The values are `u32`s, which wrap. An element's partner is usually in another block, so no block
//! can begin a step until the others have ended the last one.

use core::mem::swap;

use cuda_ext::{grid, Out};
use cuda_std::{kernel, thread};

/// This thread's part of one step. The loop strides by the grid, so any grid covers any size.
#[inline(always)]
fn step(now: Out<u32>, next: Out<u32>) {
    let n = now.len() as u32;
    let mut i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    while i < n {
        let (own, partner) = (now.read(i as usize), now.read(((2 * i + 1) % n) as usize));
        let mixed = own.wrapping_mul(5).wrapping_add(partner.wrapping_mul(4));
        next.write(i as usize, mixed.wrapping_add(1));
        i += thread::grid_dim_x() * thread::block_dim_x();
    }
}

/// One step. The end of the launch is what makes the next step wait.
///
/// # Safety
///
/// The launch must be one-dimensional, with at most 2³¹ threads. The buffers must be separate, and
/// of one length below 2³¹.
#[kernel]
pub unsafe fn graphs_step(now: Out<u32>, next: Out<u32>) {
    step(now, next);
}

/// Every step, with a barrier for the whole grid in place of the end of a launch.
///
/// # Safety
///
/// As for [`graphs_step`], and the launch must be cooperative.
#[kernel]
pub unsafe fn graphs_all_steps(even: Out<u32>, odd: Out<u32>, steps: u32) {
    let (mut now, mut next) = (even, odd);
    for _ in 0..steps {
        step(now, next);
        // Without this, a thread could read a partner that is not written yet, or overwrite one
        // that another block has still to read.
        // SAFETY: the launch is cooperative, and every thread takes every step.
        unsafe { grid::sync() };
        swap(&mut now, &mut next);
    }
}
