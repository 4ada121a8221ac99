//! One thread for each element of C, reading straight from global memory.
//!
//! The reads are unchecked. Bounds checks would keep the loop from being unrolled, and these two
//! are the baseline for the rest.

use cuda_std::{kernel, thread};

use super::Sides;

/// The CPU's two outer loops become the grid: thread (x, y) works out row x, column y.
///
/// A warp is 32 threads with consecutive x, so here it lies down a column of C. At each step its
/// lanes read 32 different rows of A, and the memory system serves each of them separately.
///
/// # Safety
///
/// The launch must be two-dimensional, and the [buffers](super#buffers) as described.
#[kernel]
pub unsafe fn matmul_naive(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    let row = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let column = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if row < m && column < n {
        let mut sum = 0.0;
        for i in 0..k {
            // SAFETY: `row`, `column` and `i` are below m, n and k.
            sum += unsafe { a.get_unchecked(row * k + i) * b.get_unchecked(i * n + column) };
        }
        // SAFETY: the element is in C, and no other thread has it.
        unsafe { *c.add(row * n + column) = sum };
    }
}

/// x and y change places: thread (x, y) works out row y, column x.
///
/// A warp now lies along a row of C. Its lanes all want one value of A, and 32 neighbouring values
/// of B, so each load is *coalesced*: the warp's values arrive together, in a few sectors.
///
/// # Safety
///
/// The launch must be two-dimensional, and the [buffers](super#buffers) as described.
#[kernel]
pub unsafe fn matmul_coalesced(a: &[f32], b: &[f32], c: *mut f32, sides: Sides) {
    let Sides { m, n, k } = sides;
    let row = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    let column = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if row < m && column < n {
        let mut sum = 0.0;
        for i in 0..k {
            // SAFETY: `row`, `column` and `i` are below m, n and k.
            sum += unsafe { a.get_unchecked(row * k + i) * b.get_unchecked(i * n + column) };
        }
        // SAFETY: the element is in C, and no other thread has it.
        unsafe { *c.add(row * n + column) = sum };
    }
}
