//! How do thousands of threads arrive at one sum?
//!
//! ```text
//! for i in 0..n { sum += values[i] }
//! ```
//!
//! Each step of this loop needs the one before. But the additions can be regrouped as a tree: add
//! pairs, then pairs of pairs, and 256 values take 8 rounds instead of 255 steps.
//!
//! Only the threads of one block can wait for each other. So the first five of these kernels leave
//! one sum for each block, and the host launches them again on those until one is left. Until the
//! last kernel, the values are `u32`s and the sums wrap, so every order gives the same answer.

use cuda_ext::{checked_shared, launch_bounds, shared, Float4, Out};
use cuda_std::{kernel, thread};

use crate::batches::batched_sum;
use crate::collective::{block_sum, grid_sum, Term, MOST_WARPS};
use crate::words::Word4;

// All lanes reach each shuffle together, so cards older than Volta can run these too.
cuda_ext::compute_capability!(6, 0);

/// Threads in a block, for the kernels whose shared array has a fixed size.
pub const BLOCK: usize = 256;
/// Threads in a block of the last two kernels. The larger the blocks, the fewer tickets and sums.
pub const LARGE_BLOCK: usize = 1024;

/// This thread's element. A thread past the end brings 0, and so can take part like any other.
fn own_value(values: &[u32]) -> u32 {
    let i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    values.get(i as usize).copied().unwrap_or(0)
}

/// A tree in shared memory: threads 0, 2, 4… add their neighbour, then threads 0, 4, 8… and so on.
///
/// The threads that work are spread thinly over all the warps. A warp takes as long for one lane as
/// for 32, so every warp stays busy for five rounds while doing less and less.
///
/// # Safety
///
/// Launch blocks of [`BLOCK`] threads. `sums` must hold a value for each, and not overlap `values`.
#[kernel]
pub unsafe fn reduce_divergent(values: &[u32], sums: Out<u32>) {
    let cache = checked_shared![u32; BLOCK];
    let t = thread::thread_idx_x() as usize;
    cache.write(t, own_value(values));

    let mut stride = 1;
    while stride < BLOCK {
        // Without this, a thread could read its partner's element before the partner has written
        // it.
        thread::sync_threads();
        if t.is_multiple_of(2 * stride) {
            // Thread `t + stride` sits this round out, so nobody is writing its element.
            cache.write(t, cache.read(t).wrapping_add(cache.read(t + stride)));
        }
        stride *= 2;
    }
    if t == 0 {
        sums.write(thread::block_idx_x() as usize, cache.read(0));
    }
}

/// Sequential addressing: the lower half of the threads add the upper half's values, and so on.
///
/// The additions are as many, but the threads that work are now side by side. Whole warps drop out
/// together, and only the first is ever partly used.
///
/// # Safety
///
/// As for [`reduce_divergent`].
#[kernel]
pub unsafe fn reduce_sequential(values: &[u32], sums: Out<u32>) {
    let cache = checked_shared![u32; BLOCK];
    let t = thread::thread_idx_x() as usize;
    cache.write(t, own_value(values));

    let mut stride = BLOCK / 2;
    while stride > 0 {
        // Without this, a thread could read its partner's element before the partner has written
        // it. The last rounds need this too: the lanes of a warp do not have to run in step.
        thread::sync_threads();
        if t < stride {
            // Thread `t + stride` sits this round out, so nobody is writing its element.
            cache.write(t, cache.read(t).wrapping_add(cache.read(t + stride)));
        }
        stride /= 2;
    }
    if t == 0 {
        sums.write(thread::block_idx_x() as usize, cache.read(0));
    }
}

/// Dynamic shared memory: the launch's third parameter gives the array its size.
///
/// One kernel now serves any block size. The price is that the compiler no longer knows how many
/// rounds there are, so it cannot unroll them.
///
/// # Safety
///
/// The block size must be a power of two, with 4 bytes of shared memory for each thread. `sums`
/// must hold a value for each block, and not overlap `values`.
#[kernel]
pub unsafe fn reduce_dynamic(values: &[u32], sums: Out<u32>) {
    let cache = checked_shared![u32; dynamic];
    let t = thread::thread_idx_x() as usize;
    cache.write(t, own_value(values));

    let mut stride = thread::block_dim_x() as usize / 2;
    while stride > 0 {
        // Without this, a thread could read its partner's element before the partner has written
        // it.
        thread::sync_threads();
        if t < stride {
            // Thread `t + stride` sits this round out, so nobody is writing its element.
            cache.write(t, cache.read(t).wrapping_add(cache.read(t + stride)));
        }
        stride /= 2;
    }
    if t == 0 {
        sums.write(thread::block_idx_x() as usize, cache.read(0));
    }
}

/// Warp shuffles: lanes pass values through registers, and only each warp's sum goes to memory.
///
/// That leaves one barrier of the eight. Read [`block_sum`] next.
///
/// # Safety
///
/// Launch blocks of whole warps. `sums` must hold a value for each block, and not overlap `values`.
#[kernel]
pub unsafe fn reduce_shuffle(values: &[u32], sums: Out<u32>) {
    // SAFETY: every thread is here, and the scratch is new.
    let sum = unsafe { block_sum(own_value(values), shared![u32; MOST_WARPS]) };
    if thread::thread_idx_x() == 0 {
        sums.write(thread::block_idx_x() as usize, sum);
    }
}

/// The sum of this thread's element, the one a whole grid further on, and so on.
fn strided_sum(values: &[u32]) -> u32 {
    let mut i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    let mut sum = 0_u32;
    while i < values.len() {
        sum = sum.wrapping_add(values[i]);
        i += stride;
    }
    sum
}

/// A grid-stride loop first: each thread sums many values alone, before any cooperation.
///
/// An addition in a register is far cheaper than one in a tree. With a grid sized to the device,
/// each block runs one tree however long the array, instead of one for every 256 values.
///
/// # Safety
///
/// As for [`reduce_shuffle`].
#[kernel]
pub unsafe fn reduce_grid_stride(values: &[u32], sums: Out<u32>) {
    // SAFETY: every thread is here, and the scratch is new.
    let sum = unsafe { block_sum(strided_sum(values), shared![u32; MOST_WARPS]) };
    if thread::thread_idx_x() == 0 {
        sums.write(thread::block_idx_x() as usize, sum);
    }
}

/// One launch: the block that finishes last adds up all the blocks' sums.
///
/// The end of a launch was what made those sums safe to read. Without it, that takes a fence, an
/// atomic ticket and volatile reads. Read [`grid_sum`] next.
///
/// # Safety
///
/// Launch blocks of whole warps. `sums` must hold a value for each block, `tickets` must point to
/// 0, and `total` to one value. No two buffers may overlap.
#[kernel]
pub unsafe fn reduce_last_block(
    values: &[u32],
    sums: *mut u32,
    tickets: *mut u32,
    total: *mut u32,
) {
    let scratch = shared![u32; MOST_WARPS];
    // SAFETY: every thread is here, the scratch is new, and the caller answers for the buffers.
    if let Some(sum) = unsafe { grid_sum(strided_sum(values), scratch, sums, tickets) } {
        // SAFETY: only one thread of the grid gets here.
        unsafe { *total = sum };
    }
}

/// This thread's share of the sum of `values`, which `load(i)` fetches four at a time.
#[inline(always)]
fn sum_by_fours<T: Term>(values: &[T], load: impl Fn(usize) -> [T; 4]) -> T {
    let fours = values.len() / 4;
    let sum = batched_sum(fours, |i| {
        let [a, b, c, d] = load(i);
        (a + b) + (c + d)
    });
    // The first threads take the values left over, of which there are up to three.
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    sum + values.get(4 * fours + t).copied().unwrap_or_default()
}

/// More bytes on their way: each thread makes a batch of 16-byte loads before it waits for any.
///
/// With one 4-byte load at a time, even a device full of threads leaves its memory idle for much of
/// the time. Read [`batched_sum`] next.
///
/// # Safety
///
/// As for [`reduce_last_block`], and `values` must start on a 16-byte boundary.
#[kernel]
#[launch_bounds(LARGE_BLOCK, 2)]
pub unsafe fn reduce_batches(values: &[u32], sums: *mut u32, tickets: *mut u32, total: *mut u32) {
    let fours = values.as_ptr().cast::<Word4>();
    // SAFETY: only whole fours are asked for, and they are aligned.
    let sum = sum_by_fours(values, |i| unsafe { (*fours.add(i)).0 });
    // SAFETY: every thread is here, the scratch is new, and the caller answers for the buffers.
    if let Some(sum) = unsafe { grid_sum(sum, shared![u32; MOST_WARPS], sums, tickets) } {
        // SAFETY: only one thread of the grid gets here.
        unsafe { *total = sum };
    }
}

/// The same for `f32`s, as a library would offer it. The memory sets the pace, whatever the type.
///
/// Now every addition rounds, so the order matters. It is fixed by the launch's shape, and not by
/// which block ends first, so the same launch always gives the same bits.
///
/// # Safety
///
/// As for [`reduce_batches`].
#[kernel]
#[launch_bounds(LARGE_BLOCK, 2)]
pub unsafe fn reduce_tuned(values: &[f32], sums: *mut f32, tickets: *mut u32, total: *mut f32) {
    let fours = values.as_ptr().cast::<Float4>();
    // SAFETY: only whole fours are asked for, and they are aligned.
    let sum = sum_by_fours(values, |i| unsafe { *fours.add(i) }.to_array());
    // SAFETY: every thread is here, the scratch is new, and the caller answers for the buffers.
    if let Some(sum) = unsafe { grid_sum(sum, shared![f32; MOST_WARPS], sums, tickets) } {
        // SAFETY: only one thread of the grid gets here.
        unsafe { *total = sum };
    }
}
