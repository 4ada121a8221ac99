//! How does a two-dimensional grid cover a matrix?
//!
//! On a CPU, `C = A + B` is two loops:
//!
//! ```text
//! for row in 0..height {
//!     for column in 0..width { c[row * width + column] = a[..] + b[..] }
//! }
//! ```
//!
//! A two-dimensional launch replaces both. Memory still has one dimension: the matrix is stored row
//! after row, so a step down is a step of `width`. Confusing `width` with `height` goes unnoticed
//! on a square matrix, so test on one that is not.
//!
//! [`View2D`] and [`Out2D`] work out `row * width + column`, and check the row and the column.

use cuda_ext::{Out, Out2D, View2D};
use cuda_std::{kernel, thread};

/// Each block covers a tile, with x along the rows: thread (x, y) adds column x of row y.
///
/// Tiles can overhang the right edge and the bottom, and each needs its own guard. `i < a.len()`
/// would not do: a column past the right edge is an element of the next row.
///
/// # Safety
///
/// The launch must not use z. `c` must hold `width` × `height` values, and overlap neither input.
#[kernel]
pub unsafe fn matrix_add_tiles(a: &[f32], b: &[f32], c: Out<f32>, width: u32, height: u32) {
    let column = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let row = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < width && row < height {
        let (a, b) = (View2D::new(a, width), View2D::new(b, width));
        Out2D::new(c, width).write(row, column, a.read(row, column) + b.read(row, column));
    }
}

/// x and y change places: thread (x, y) adds row x, column y, the order in which maths writes it.
///
/// The answer is the same, but it should come more slowly. Threads next to each other in a warp
/// differ in x, so their elements now lie a whole row apart, and the warp's load is many small ones.
///
/// # Safety
///
/// The launch must not use z. `c` must hold `width` × `height` values, and overlap neither input.
#[kernel]
pub unsafe fn matrix_add_swapped(a: &[f32], b: &[f32], c: Out<f32>, width: u32, height: u32) {
    let row = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let column = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if column < width && row < height {
        let (a, b) = (View2D::new(a, width), View2D::new(b, width));
        Out2D::new(c, width).write(row, column, a.read(row, column) + b.read(row, column));
    }
}

/// No rows or columns at all: thread `i` adds element `i`, as in `vector-add`.
///
/// A sum never asks where its element is, so one dimension is enough. The others are a convenience
/// for kernels that do ask, and bring no speed of their own.
///
/// # Safety
///
/// The launch must be one-dimensional. `c` must hold `width` × `height` values, and overlap neither
/// input.
#[kernel]
pub unsafe fn matrix_add_flat(a: &[f32], b: &[f32], c: Out<f32>, width: u32, height: u32) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < (width * height) as usize {
        c.write(i, a[i] + b[i]);
    }
}
