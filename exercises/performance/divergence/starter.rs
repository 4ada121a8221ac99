//! A factory scrambles its combination locks before they are sold. A lock has three dials, and each
//! is spun in a way of its own. This kernel gets them right, but every warp runs all three ways in
//! turn, with two lanes in three switched off. Make the lanes of a warp agree.
//!
//! - `dials` holds the left, middle and right dial of the first lock, then of the second, and so
//!   on.
//! - `scrambled` has room for as many, in the same order.
//! - `turns` is how long to spin each.
//!
//! The launch has at least one thread for each dial, in blocks of 96: three warps.
//!
//! Budget, for 1,000 locks and 100 turns: 20 divergent branches, and 60,000 warp instructions.

use cuda_std::{kernel, thread};

fn spin_left(dial: u32, turns: u32) -> u32 {
    (0..turns).fold(dial, |x, _| x.rotate_left(5).wrapping_mul(77))
}

fn spin_middle(dial: u32, turns: u32) -> u32 {
    (0..turns).fold(dial, |x, _| (x ^ (x >> 7)).wrapping_add(1234))
}

fn spin_right(dial: u32, turns: u32) -> u32 {
    (0..turns).fold(dial, |x, _| x.wrapping_mul(x | 1) ^ 0x5a5a)
}

/// # Safety
///
/// Launch at least one thread for each dial, in one-dimensional blocks of 96. `scrambled` must be
/// as long as `dials`, and not overlap it.
#[kernel]
pub unsafe fn scramble(dials: &[u32], scrambled: *mut u32, turns: u32) {
    // TODO: change which thread spins which dial.
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < dials.len() {
        let dial = match i % 3 {
            0 => spin_left(dials[i], turns),
            1 => spin_middle(dials[i], turns),
            _ => spin_right(dials[i], turns),
        };
        unsafe { *scrambled.add(i) = dial };
    }
}
