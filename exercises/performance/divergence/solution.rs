//! The branch stays, and so does the work. Only the dealing changes: a block's 96 dials are 32
//! locks, so its first warp takes all their left dials, the second the middle ones and the third
//! the right. Each warp now runs one arm with every lane busy, for a third of the instructions.
//!
//! Giving a thread a whole lock works too: it spins three dials in turn, and has no choice to make.
//! Either way a warp's loads are now spread out, which is a small price beside so long a spin.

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
    let t = thread::thread_idx_x();
    let (warp, lane) = (t / 32, t % 32);
    let lock = thread::block_idx_x() * 32 + lane;
    let i = (3 * lock + warp) as usize;
    if i < dials.len() {
        let dial = match warp {
            0 => spin_left(dials[i], turns),
            1 => spin_middle(dials[i], turns),
            _ => spin_right(dials[i], turns),
        };
        // SAFETY: `i` is in range, and each pair of a lock and a warp belongs to one thread.
        unsafe { *scrambled.add(i) = dial };
    }
}
