//! When the order of additions changes a sum, which sum is right?
//!
//! ```text
//! for i in 0..n { sum += a[i] * b[i] }
//! ```
//!
//! A dot product is a reduction of products. But these are `f32`s, and every addition rounds, so
//! each way of sharing out the terms gives a slightly different sum. Change the number of blocks,
//! and the last digits change. The host judges them all against a sum made in `f64`.

use cuda_ext::{checked_shared, launch_bounds, shared, Float4, Out};
use cuda_std::{kernel, thread};

use crate::batches::batched_sum;
use crate::collective::{grid_sum, MOST_WARPS};

// All lanes reach each shuffle together, so cards older than Volta can run these too.
cuda_ext::compute_capability!(6, 0);

/// Threads in a block.
pub const BLOCK: usize = 256;

/// The classic: each thread puts the sum of its products in a shared cache, and each block reduces
/// its cache to a partial sum. Those are so few that the host adds them.
///
/// # Safety
///
/// Launch blocks of [`BLOCK`] threads. `partials` must hold a value for each, and overlap neither
/// input.
#[kernel]
pub unsafe fn dot_cache(a: &[f32], b: &[f32], partials: Out<f32>) {
    let cache = checked_shared![f32; BLOCK];
    let (block, t) = (
        thread::block_idx_x() as usize,
        thread::thread_idx_x() as usize,
    );

    let (mut sum, mut i) = (0.0, block * BLOCK + t);
    while i < a.len() {
        sum += a[i] * b[i];
        i += thread::grid_dim_x() as usize * BLOCK;
    }
    cache.write(t, sum);

    let mut stride = BLOCK / 2;
    while stride > 0 {
        // Without this, a thread could read its partner's element before the partner has written
        // it. It stands outside the `if`, because a barrier waits for the threads with nothing to
        // add as well.
        thread::sync_threads();
        if t < stride {
            // Thread `t + stride` sits this round out, so nobody is writing its element.
            cache.write(t, cache.read(t) + cache.read(t + stride));
        }
        stride /= 2;
    }
    if t == 0 {
        partials.write(block, cache.read(0));
    }
}

/// Batches of 16-byte loads keep the memory busy, and [`grid_sum`] finishes the sum on the device.
///
/// An atomic add from each block would finish it too, but blocks arrive in any order, so the last
/// digits would change from run to run. Here the same grid always gives the same bits.
///
/// # Safety
///
/// Launch blocks of whole warps. `b` must be as long as `a`, and both must start on a 16-byte
/// boundary. `partials` must hold a value for each block, `tickets` must point to 0, and `total` to
/// one value. Those three must overlap nothing else.
#[kernel]
// If only one block of 1,024 must fit, each thread can have 64 registers, which hold a whole batch.
#[launch_bounds(1024, 1)]
pub unsafe fn dot_tuned(
    a: &[f32],
    b: &[f32],
    partials: *mut f32,
    tickets: *mut u32,
    total: *mut f32,
) {
    let (a_fours, b_fours) = (a.as_ptr().cast::<Float4>(), b.as_ptr().cast::<Float4>());
    let fours = a.len() / 4;
    let mut sum = batched_sum(fours, |i| {
        // SAFETY: the four elements are in range and aligned, in both.
        let (a, b) = unsafe { (*a_fours.add(i), *b_fours.add(i)) };
        a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
    });
    // The first threads take the elements left over, of which there are up to three.
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let i = 4 * fours + t;
    if i < a.len() {
        sum += a[i] * b[i];
    }

    let scratch = shared![f32; MOST_WARPS];
    // SAFETY: every thread is here, the scratch is new, and the caller answers for the buffers.
    if let Some(sum) = unsafe { grid_sum(sum, scratch, partials, tickets) } {
        // SAFETY: only one thread of the grid gets here.
        unsafe { *total = sum };
    }
}
