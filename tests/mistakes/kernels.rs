//! Kernels as learners write them, each beside its corrected twin.

use core::mem::MaybeUninit;
use core::ptr::addr_of_mut;

use cuda_std::{address_space, kernel, thread};

/// Reverses up to 128 values through shared memory. It is correct, provided that the compiler
/// does not copy the barrier into both sides of the guard.
///
/// # Safety
///
/// Launch one block of 128 threads. `output` must be as long as `input`.
#[kernel]
pub unsafe fn reverse_guarded(input: &[f32], output: *mut f32) {
    #[address_space(shared)]
    static mut TILE: [MaybeUninit<f32>; 128] = [MaybeUninit::uninit(); 128];
    let tile = addr_of_mut!(TILE).cast::<f32>();
    let i = thread::thread_idx_x() as usize;
    if i < input.len() {
        // SAFETY: each thread has a slot of its own.
        unsafe { *tile.add(i) = input[i] };
    }
    // No thread may read a slot before its owner has written it.
    thread::sync_threads();
    if i < input.len() {
        // SAFETY: the slot was written before the barrier, and `i` is in range.
        unsafe { *output.add(i) = *tile.add(input.len() - 1 - i) };
    }
}

/// # Safety
///
/// `output` must be as long as `input`.
#[kernel]
pub unsafe fn scale_unguarded(input: &[f32], output: *mut f32, factor: f32) {
    let i = thread::index_1d() as usize;
    let value = input[i]; // The spare threads panic here.
    // SAFETY: indexing `input` showed that `i` is in range.
    unsafe { *output.add(i) = factor * value };
}

/// # Safety
///
/// `output` must be as long as `input`.
#[kernel]
pub unsafe fn scale(input: &[f32], output: *mut f32, factor: f32) {
    let i = thread::index_1d() as usize;
    if i < input.len() {
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = factor * input[i] };
    }
}

/// # Safety
///
/// `data` must hold `len` values.
#[kernel]
pub unsafe fn reverse_in_place(data: *mut f32, len: usize) {
    let i = thread::index_1d() as usize;
    if i < len / 2 {
        // SAFETY: both elements are in range, and only this thread has the pair.
        unsafe { data.add(i).swap(data.add(len - 1 - i)) };
    }
}

/// Sums 64 values in place. In each round, the upper half of the threads return while the rest
/// meet at a barrier.
///
/// # Safety
///
/// Launch one block of 32 threads. `data` must hold 64 values.
#[kernel]
pub unsafe fn sum_with_early_returns(data: *mut u32) {
    let i = thread::thread_idx_x() as usize;
    let mut half = thread::block_dim_x() as usize;
    while half > 0 {
        if i >= half {
            return;
        }
        // SAFETY: in this round, only this thread has the two elements.
        unsafe { *data.add(i) += *data.add(i + half) };
        // No thread may read a partial sum before it is written.
        thread::sync_threads();
        half /= 2;
    }
}

/// Counts the steps by which 3n + 1 takes a number to 1. From 0, it never gets there.
///
/// # Safety
///
/// Launch one thread. `number` must be valid.
#[kernel]
pub unsafe fn count_steps(number: *mut u32) {
    // SAFETY: the caller's promise.
    let (mut n, mut steps) = (unsafe { *number }, 0);
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    // SAFETY: the caller's promise.
    unsafe { *number = steps };
}

/// Means to copy, but reads by the thread's place in its block.
///
/// # Safety
///
/// Launch one thread for each element of `output`.
#[kernel]
pub unsafe fn copy_by_block_place(input: &[f32], output: *mut f32) {
    let value = input[thread::thread_idx_x() as usize];
    // SAFETY: there is one thread for each element.
    unsafe { *output.add(thread::index_1d() as usize) = value };
}

/// # Safety
///
/// The launch must be two-dimensional. All three matrices must be `n` × `n`.
#[kernel]
pub unsafe fn multiply(a: &[f32], b: &[f32], c: *mut f32, n: usize) {
    let column = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let row = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if row < n && column < n {
        let sum = (0..n).map(|k| a[row * n + k] * b[k * n + column]).sum();
        // SAFETY: the element is in range, and no other thread has it.
        unsafe { *c.add(row * n + column) = sum };
    }
}
