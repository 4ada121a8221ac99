//! Kernels that give wrong numbers with no race and no bad access, so that the check finds nothing.
//! The comment on each faulty line is how the tests find it.

#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

use cuda_ext::warp::{warp_shuffle_down, FULL_MASK};
use cuda_ext::{checked_shared, Atomics, Out};
use cuda_std::{kernel, thread, GpuFloat};

fn index() -> usize {
    (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize
}

/// The scores of 8 queries against 8 keys, of 8 numbers each.
#[kernel]
pub unsafe fn swapped_indices(q: &[f32], k: &[f32], out: Out<f32>) {
    let (row, column) = (index() / 8, index() % 8);
    let mut sum = 0.0;
    for d in 0..8 {
        sum += q[row * 8 + d] * k[d * 8 + column]; // Should be `column * 8 + d`.
    }
    out.write(index(), sum);
}

/// Transposes 4 rows of 8.
#[kernel]
pub unsafe fn wrong_stride(x: &[f32], out: Out<f32>) {
    let (row, column) = (index() / 4, index() % 4);
    out.write(index(), x[column * 4 + row]); // Should be `column * 8`.
}

/// Reverses each block of 32.
#[kernel]
pub unsafe fn tile_off_by_one(x: &[f32], out: Out<f32>) {
    let tile = checked_shared![f32; 32];
    let t = thread::thread_idx_x() as usize;
    tile.write(t, x[index()]); // Fills the tile.
    thread::sync_threads();
    out.write(index(), tile.read((32 - t) % 32)); // Should be `31 - t`.
}

#[kernel]
pub unsafe fn missed_last_element(x: &[f32], out: Out<f32>) {
    if index() < x.len() - 1 {
        out.write(index(), 2.0 * x[index()]);
    }
}

#[kernel]
pub unsafe fn index_within_the_block(x: &[f32], out: Out<f32>) {
    out.write(index(), 2.0 * x[thread::thread_idx_x() as usize]); // Should be `index()`.
}

/// The sum of 32 values.
#[kernel]
pub unsafe fn short_tree(x: &[f32], out: Out<f32>) {
    let mut sum = x[index()];
    for distance in [8, 4, 2, 1] {
        sum += warp_shuffle_down(FULL_MASK, sum, distance, 32).0; // Should start at 16.
    }
    if index() == 0 {
        out.write(0, sum);
    }
}

/// The sum of each row of 8.
#[kernel]
pub unsafe fn assigned_not_added(x: &[f32], out: Out<f32>) {
    let mut sum = 0.0;
    for column in 0..8 {
        sum = x[index() * 8 + column]; // Should be `+=`.
    }
    out.write(index(), sum);
}

/// How many values lie in 0..16, in 16..32, and so on.
#[kernel]
pub unsafe fn wrong_bin(x: &[u32], out: Atomics<u32>) {
    out.add(x[index()].div_ceil(16) as usize % 4, 1); // Should round down.
}

/// A softmax of 8 values, which does not first subtract the largest.
#[kernel]
pub unsafe fn overflowing_softmax(x: &[f32], out: Out<f32>) {
    let mut total = 0.0;
    for value in x {
        total += GpuFloat::exp(*value);
    }
    let weight = GpuFloat::exp(x[index()]); // Overflows.
    out.write(index(), weight / total); // Divides infinities.
}

/// The mean of each value and its neighbours, where the ends repeat.
#[kernel]
pub unsafe fn one_sided_stencil(x: &[f32], out: Out<f32>) {
    let i = index();
    let (left, right) = (i.saturating_sub(1), i.min(x.len() - 1)); // Should be `(i + 1).min`.
    out.write(i, (x[left] + x[i] + x[right]) / 3.0);
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Point {
    x: f32,
    y: f32,
}

#[inline(never)]
fn sum_of_some(values: &[f32; 4], count: usize) -> f32 {
    match count {
        0 => 0.0,
        _ => values[count - 1] * sum_of_some(values, count - 1).max(1.0),
    }
}

/// Right, and roundabout: its data passes through a local array and a recursive function.
#[kernel]
pub unsafe fn roundabout(points: &[Point], order: &[u32], count: usize, out: Out<Point>) {
    let values = core::array::from_fn(|i| points[i].y);
    let x = sum_of_some(&values, count);
    let y = points[order[index()] as usize].x;
    out.write(index(), Point { x, y });
}
