//! How does a two-dimensional grid draw a picture?
//!
//! Each pixel stands for a complex number z. Repeat z ← z² + c, and z either flies off or stays
//! close for ever. The points that stay make up the Julia set of c. A pixel's *escape time* is the
//! number of steps that it survived, and depends on no other pixel, so each can have a thread.

use cuda_ext::{Out, Out2D};
use cuda_std::{kernel, thread, GpuFloat};

/// A point has escaped once |z|² exceeds this.
pub const ESCAPE: f32 = 1000.0;

/// A complex number.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Complex {
    pub re: f32,
    pub im: f32,
}

/// Which set to draw, and which part of it. The host passes this by value.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct View {
    pub c: Complex,
    /// The point in the middle of the picture.
    pub centre: Complex,
    /// The distance from there to the nearest edge.
    pub radius: f32,
    pub width: u32,
    pub height: u32,
    /// A point that survives this many steps is taken to stay.
    pub steps: u32,
}

impl Complex {
    /// z² + c. `mul_add` is one instruction, so a step is four.
    fn step(self, c: Self) -> Self {
        let Self { re, im } = self;
        Self {
            re: GpuFloat::mul_add(re, re, GpuFloat::mul_add(-im, im, c.re)),
            im: GpuFloat::mul_add(re + re, im, c.im),
        }
    }

    /// False once the point has escaped, even if it has since overflowed to infinity or NaN.
    fn is_near(self) -> bool {
        GpuFloat::mul_add(self.re, self.re, self.im * self.im) <= ESCAPE
    }
}

impl View {
    /// The point that pixel (x, y) stands for.
    pub fn start(&self, x: u32, y: u32) -> Complex {
        let (middle_x, middle_y) = (self.width as f32 / 2.0, self.height as f32 / 2.0);
        let half_side = self.width.min(self.height) as f32 / 2.0;
        Complex {
            re: self.centre.re + self.radius * (middle_x - x as f32) / half_side,
            im: self.centre.im + self.radius * (middle_y - y as f32) / half_side,
        }
    }
}

/// How many of the next `steps` steps `z` survives.
fn escape_time(mut z: Complex, c: Complex, steps: u32) -> u32 {
    // One condition makes one branch. A `for` with an early return would make two.
    let (mut taken, mut near) = (0, true);
    while near && taken < steps {
        z = z.step(c);
        near = z.is_near();
        taken += 1;
    }
    taken - u32::from(!near)
}

/// One block for each pixel: block (x, y) draws pixel (x, y).
///
/// Each block has a single thread, which leaves 31 lanes of its warp idle.
///
/// # Safety
///
/// Launch `width` × `height` blocks of one thread. `times` must hold that many values.
#[kernel]
pub unsafe fn julia_blocks(view: View, times: Out<u32>) {
    let (x, y) = (thread::block_idx_x(), thread::block_idx_y());
    let time = escape_time(view.start(x, y), view.c, view.steps);
    Out2D::new(times, view.width).write(y, x, time);
}

/// Blocks of 16×16 threads: each block draws a tile, and each thread one pixel of it.
///
/// Warps are full now. A warp runs until its slowest pixel is done, but neighbours mostly escape
/// together. Tiles can overhang the right and bottom edges, so both need a guard.
///
/// The benchmark sets this against the same lines in CUDA C, so it too writes with no check.
///
/// # Safety
///
/// The launch must be two-dimensional, and `times` must hold `width` × `height` values.
#[kernel]
pub unsafe fn julia_tiles(view: View, times: *mut u32) {
    let x = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let y = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
    if x < view.width && y < view.height {
        let time = escape_time(view.start(x, y), view.c, view.steps);
        // SAFETY: the pixel is in the picture, and no other thread has it.
        unsafe { *times.add((y * view.width + x) as usize) = time };
    }
}

/// How many pixels of its column a thread of [`julia_tuned`] draws.
pub const ROWS_PER_THREAD: u32 = 8;
/// Most points that escape do so within this many steps.
const FIRST_STEPS: u32 = 8;
/// The rest are tested only this often.
const BATCH: u32 = 64;

/// The same answer as [`escape_time`], with far fewer tests.
///
/// A point that has escaped never comes back, so one test after a batch of steps vouches for them
/// all. Only the batch in which the point escapes is taken again, a step at a time.
fn escape_time_in_batches(mut z: Complex, c: Complex, steps: u32) -> u32 {
    let mut survived = 0;
    if steps >= FIRST_STEPS {
        while survived < FIRST_STEPS {
            z = z.step(c);
            if !z.is_near() {
                return survived;
            }
            survived += 1;
        }
    }
    while survived + BATCH <= steps {
        // The count is a constant, so this unrolls into arithmetic with no branch.
        let ahead = (0..BATCH).fold(z, |z, _| z.step(c));
        if !ahead.is_near() {
            break;
        }
        z = ahead;
        survived += BATCH;
    }
    survived + escape_time(z, c, steps - survived)
}

/// Fewer instructions for the same picture: a thread draws [`ROWS_PER_THREAD`] pixels of a column.
///
/// This kernel waits for no memory, so its time is its instruction count. In [`julia_tiles`], the
/// test, the counter and the branch cost more than the step itself; here most steps go without
/// them. And a thread works out what its pixels have in common only once.
///
/// A warp runs until its slowest pixel is done, so its pixels should lie close together. That is
/// why a thread steps down by a whole block's height: its neighbours draw the rows in between.
///
/// # Safety
///
/// The launch must be two-dimensional, and `times` must hold `width` × `height` values.
#[kernel]
pub unsafe fn julia_tuned(view: View, times: *mut u32) {
    let x = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    let stride = thread::block_dim_y();
    let top = thread::block_idx_y() * stride * ROWS_PER_THREAD;
    let bottom = view.height.min(top + stride * ROWS_PER_THREAD);
    if x < view.width {
        let mut y = top + thread::thread_idx_y();
        while y < bottom {
            let time = escape_time_in_batches(view.start(x, y), view.c, view.steps);
            // SAFETY: the pixel is in the picture, and no other thread has it.
            unsafe { *times.add((y * view.width + x) as usize) = time };
            y += stride;
        }
    }
}
