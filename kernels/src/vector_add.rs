//! How does a grid of threads share out one long array?
//!
//! On a CPU, `c = a + b` is a loop:
//!
//! ```text
//! for i in 0..n { c[i] = a[i] + b[i] }
//! ```
//!
//! On a GPU the launch replaces the loop, and each thread works out its own `i`. The kernels here
//! differ only in how they do that.
//!
//! The inputs are slices, and the output is an [`Out`]: every thread holds it at once, which a
//! `&mut [f32]` would forbid. An index past the end of either is a panic that names the thread.
//! Nothing stops two threads from writing one element, and that is why a kernel is `unsafe`.

use cuda_ext::{Float4, Out};
use cuda_std::{kernel, thread};

/// N blocks of one thread: block `i` adds element `i`.
///
/// A block always occupies whole warps of 32 threads, so 31 lanes in 32 do nothing.
///
/// # Safety
///
/// Launch `a.len()` blocks of one thread. `c` must be as long as `a`, and overlap neither input.
#[kernel]
pub unsafe fn vector_add_blocks(a: &[f32], b: &[f32], c: Out<f32>) {
    let i = thread::block_idx_x() as usize;
    c.write(i, a[i] + b[i]);
}

/// One block of N threads: thread `i` adds element `i`.
///
/// The warps are full now, but a block holds at most 1,024 threads and runs on one multiprocessor.
///
/// # Safety
///
/// Launch one block of `a.len()` threads. `c` must be as long as `a`, and overlap neither input.
#[kernel]
pub unsafe fn vector_add_threads(a: &[f32], b: &[f32], c: Out<f32>) {
    let i = thread::thread_idx_x() as usize;
    c.write(i, a[i] + b[i]);
}

/// Many blocks of many threads: a thread's element is its block's first, plus its own place.
///
/// This fills the device at any length. The grid is rounded up to whole blocks, so the last block
/// may have threads with no element, and the guard turns them away.
///
/// # Safety
///
/// The launch must be one-dimensional. `c` must be as long as `a`, and overlap neither input.
#[kernel]
pub unsafe fn vector_add_guarded(a: &[f32], b: &[f32], c: Out<f32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < a.len() {
        c.write(i, a[i] + b[i]);
    }
}

/// A grid-stride loop: each thread takes its element, then the one a whole grid further on.
///
/// Any grid now covers any length, so the grid can be sized to the device instead of the data.
/// Neighbouring threads still touch neighbouring elements at every step.
///
/// # Safety
///
/// The launch must be one-dimensional. `c` must be as long as `a`, and overlap neither input.
#[kernel]
pub unsafe fn vector_add_grid_stride(a: &[f32], b: &[f32], c: Out<f32>) {
    let mut i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize;
    while i < a.len() {
        c.write(i, a[i] + b[i]);
        i += stride;
    }
}

/// 16-byte loads: thread `t` adds elements `4t` to `4t + 3`.
///
/// Adding is nearly free, and waiting for memory is the whole cost. With four times the bytes in
/// flight for each thread, the memory system stays busy. A wide access needs raw pointers, whose
/// indices nothing checks.
///
/// # Safety
///
/// The launch must be one-dimensional. `b` and `c` must be as long as `a`, and `c` must overlap
/// neither input. All three must start on a 16-byte boundary, as every device allocation does.
#[kernel]
pub unsafe fn vector_add_float4(a: &[f32], b: &[f32], c: *mut f32) {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if 4 * t + 4 <= a.len() {
        let (a, b) = (a.as_ptr().cast::<Float4>(), b.as_ptr().cast::<Float4>());
        // SAFETY: the four elements are in range, aligned, and this thread's alone.
        unsafe { *c.cast::<Float4>().add(t) = *a.add(t) + *b.add(t) };
    } else {
        // One thread finds up to three elements left over.
        for i in 4 * t..a.len() {
            // SAFETY: `i` is in range, and only that thread gets here.
            unsafe { *c.add(i) = a[i] + b[i] };
        }
    }
}
