//! Which memory suits each part of a convolution?
//!
//! A blurred pixel is a weighted sum of the pixels around it. A Gaussian blur can be taken in two
//! passes, along the rows and then down the columns, and a launch does one of them:
//!
//! ```text
//! for i in 0..=2 * radius { output[x] += weights[i] * input[x + i - radius] }
//! ```
//!
//! That reads two kinds of data. All threads want the same weight at the same moment. Each wants a
//! different pixel, but nearly all of its pixels are its neighbour's too.
//!
//! A pixel is a [`Float4`] of red, green, blue and opacity. Beyond an edge, the edge's pixel repeats.

use cuda_ext::{constant, shared, Float4, Texture2D};
use cuda_std::{kernel, thread};

pub const MAX_RADIUS: usize = 32;
/// The side of a block of threads.
pub const TILE: usize = 16;

constant! {
    /// The host fills the first 2 × radius + 1.
    static BLUR_WEIGHTS: [f32; 2 * MAX_RADIUS + 1] = [0.0; 2 * MAX_RADIUS + 1];
    /// The offset and weight of each sample of [`blur_texture`]. The host fills radius + 1.
    static BLUR_SAMPLES: [[f32; 2]; MAX_RADIUS + 1] = [[0.0; 2]; MAX_RADIUS + 1];
}

/// One pass over a picture.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Pass {
    pub width: i32,
    pub height: i32,
    /// The pixels from one row's start to the next: the width, padded so that rows are aligned.
    pub pitch: i32,
    pub radius: i32,
    /// (`dx`, `dy`) is (1, 0) along the rows, and (0, 1) down the columns.
    pub dx: i32,
    pub dy: i32,
}

impl Pass {
    /// This thread's pixel, unless its block overhangs the picture there.
    fn my_pixel(self) -> Option<(i32, i32)> {
        let x = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as i32;
        let y = (thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y()) as i32;
        (x < self.width && y < self.height).then_some((x, y))
    }

    /// The index of the pixel nearest to (x, y).
    fn index(self, x: i32, y: i32) -> usize {
        (y.min(self.height - 1).max(0) * self.pitch + x.min(self.width - 1).max(0)) as usize
    }

    /// The weighted sum of `pixel(-radius)` to `pixel(radius)`.
    fn convolve(self, weights: &[f32], pixel: impl Fn(i32) -> Float4) -> Float4 {
        let weights = &weights[..2 * self.radius as usize + 1];
        let mut sum = Float4::splat(0.0);
        for (offset, &weight) in (-self.radius..).zip(weights) {
            sum = sum + pixel(offset) * weight;
        }
        sum
    }
}

/// Everything in global memory: thread (x, y) loads a weight and a pixel for each term of its sum.
///
/// # Safety
///
/// The launch must be two-dimensional. `output` must hold `pitch` × `height` pixels, and overlap
/// no input.
#[kernel]
pub unsafe fn blur_global(pass: Pass, weights: &[f32], input: &[Float4], output: *mut Float4) {
    let Some((x, y)) = pass.my_pixel() else {
        return;
    };
    let pixel = |offset| input[pass.index(x + offset * pass.dx, y + offset * pass.dy)];
    // SAFETY: the pixel is in the picture, and no other thread has it.
    unsafe { *output.add(pass.index(x, y)) = pass.convolve(weights, pixel) };
}

/// The weights move to constant memory.
///
/// Its cache hands one value to a whole warp at once, which is how the weights are read. That
/// halves the number of global loads, though it is the cheaper half that goes.
///
/// # Safety
///
/// As for [`blur_global`].
#[kernel]
pub unsafe fn blur_constant(pass: Pass, input: &[Float4], output: *mut Float4) {
    let Some((x, y)) = pass.my_pixel() else {
        return;
    };
    let pixel = |offset| input[pass.index(x + offset * pass.dx, y + offset * pass.dy)];
    // SAFETY: the pixel is in the picture, and no other thread has it.
    unsafe { *output.add(pass.index(x, y)) = pass.convolve(&*BLUR_WEIGHTS, pixel) };
}

/// The pixels move to shared memory: a block loads its tile once, with a *halo* on either side.
///
/// ```text
/// | halo: radius | tile: 16 | halo: radius |
/// ```
///
/// The halo holds the pixels that the tile's sums need and other blocks own. Edges are dealt with
/// while loading, so the sum itself is left with no clamping to do.
///
/// # Safety
///
/// As for [`blur_global`]. Blocks must be [`TILE`] × [`TILE`], and `radius` at most [`MAX_RADIUS`].
#[kernel]
pub unsafe fn blur_tile(pass: Pass, input: &[Float4], output: *mut Float4) {
    const SIDE: i32 = TILE as i32;
    let tile = shared![Float4; TILE * (TILE + 2 * MAX_RADIUS)];
    let (tx, ty) = (thread::thread_idx_x() as i32, thread::thread_idx_y() as i32);
    let (halo_x, halo_y) = (pass.radius * pass.dx, pass.radius * pass.dy);
    let (columns, rows) = (SIDE + 2 * halo_x, SIDE + 2 * halo_y);
    let left = thread::block_idx_x() as i32 * SIDE - halo_x;
    let top = thread::block_idx_y() as i32 * SIDE - halo_y;

    // There are more pixels than threads, so the block moves along in strides of its own size.
    // Threads beyond the picture's edge have no sum to take, but they still help to load.
    let (mut column, mut row) = (tx, ty);
    while column < columns && row < rows {
        let pixel = input[pass.index(left + column, top + row)];
        // SAFETY: only one axis has a halo, so it all fits. Each slot has one writer.
        unsafe { tile.write((row * columns + column) as usize, pixel) };
        column += SIDE * pass.dx;
        row += SIDE * pass.dy;
    }
    // Without this, a thread could read a slot that another has yet to fill.
    thread::sync_threads();

    let Some((x, y)) = pass.my_pixel() else {
        return;
    };
    let centre = (halo_y + ty) * columns + halo_x + tx;
    let stride = pass.dy * columns + pass.dx;
    // SAFETY: the halo is as wide as the largest offset, and was filled before the barrier.
    let pixel = |offset: i32| unsafe { tile.read((centre + offset * stride) as usize) };
    // SAFETY: the pixel is in the picture, and no other thread has it.
    unsafe { *output.add(pass.index(x, y)) = pass.convolve(&*BLUR_WEIGHTS, pixel) };
}

/// The pixels move to a filtered texture, and each read fetches two terms of the sum.
///
/// A sample taken a fraction f of the way from pixel p to pixel q is (1 − f)·p + f·q. So
/// a·p + b·q is one sample at f = b / (a + b), times a + b. The texture clamps at the edges too.
/// One price is precision: the hardware keeps only 8 bits of f. The other is that a filtered read
/// of four `f32`s can cost more than the two plain loads that it replaces.
///
/// # Safety
///
/// As for [`blur_global`].
#[kernel]
pub unsafe fn blur_texture(pass: Pass, input: Texture2D<Float4>, output: *mut Float4) {
    let Some((x, y)) = pass.my_pixel() else {
        return;
    };
    // A pixel's centre is half a unit in from its corner.
    let (u, v) = (x as f32 + 0.5, y as f32 + 0.5);
    let (du, dv) = (pass.dx as f32, pass.dy as f32);
    let mut sum = Float4::splat(0.0);
    for &[offset, weight] in &BLUR_SAMPLES[..pass.radius as usize + 1] {
        sum = sum + input.sample(u + offset * du, v + offset * dv) * weight;
    }
    // SAFETY: the pixel is in the picture, and no other thread has it.
    unsafe { *output.add(pass.index(x, y)) = sum };
}
