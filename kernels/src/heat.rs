//! What does a texture offer a kernel that reads its neighbours?
//!
//! Heat spreads through a plate. In one step, each cell takes the average of itself and its four
//! neighbours, except that a *source* keeps its temperature. No heat crosses the plate's edge: a
//! neighbour that is missing counts as the cell itself.
//!
//! A thread must read its neighbours' old temperatures, and no barrier spans blocks. So a launch
//! takes one step, from one buffer into another, and the host swaps the two.

use cuda_ext::{Texture1D, Texture2D};
use cuda_std::{kernel, thread};

/// In `sources`, marks a cell that is not a source. Any other value is a source's temperature.
pub const FREE: f32 = -1.0;

/// The plate's extent, and how it lies in memory.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub struct Plate {
    pub width: u32,
    pub height: u32,
    /// The cells from one row's start to the next: the width, padded so that rows are aligned.
    pub pitch: u32,
}

impl Plate {
    /// This thread's cell, unless its block overhangs the plate there.
    fn my_cell(self) -> Option<(u32, u32)> {
        let x = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
        let y = thread::block_idx_y() * thread::block_dim_y() + thread::thread_idx_y();
        (x < self.width && y < self.height).then_some((x, y))
    }

    /// The indices of a cell and of its neighbours: left, right, above and below.
    fn stencil(self, x: u32, y: u32) -> [u32; 5] {
        let i = y * self.pitch + x;
        [
            i,
            if x > 0 { i - 1 } else { i },
            if x + 1 < self.width { i + 1 } else { i },
            if y > 0 { i - self.pitch } else { i },
            if y + 1 < self.height {
                i + self.pitch
            } else {
                i
            },
        ]
    }
}

/// A cell's next temperature.
fn step(source: f32, [here, left, right, above, below]: [f32; 5]) -> f32 {
    let average = (here + left + right + above + below) * 0.2;
    if source == FREE {
        average
    } else {
        source
    }
}

/// Global memory: thread (x, y) loads five cells and stores one.
///
/// Every cell is loaded by five threads, and it is left to the caches to notice. As in C, the indices
/// are not checked: with so little else to do, six checks would add half as many instructions again.
///
/// # Safety
///
/// The launch must be two-dimensional. All three buffers must hold `pitch` × `height` values, and
/// `next` must overlap neither input.
#[kernel]
pub unsafe fn heat_global(plate: Plate, sources: &[f32], now: &[f32], next: *mut f32) {
    let Some((x, y)) = plate.my_cell() else {
        return;
    };
    let around = plate.stencil(x, y).map(|i| {
        // SAFETY: the stencil stays on the plate.
        unsafe { *now.get_unchecked(i as usize) }
    });
    let i = (y * plate.pitch + x) as usize;
    // SAFETY: the cell is on the plate, and no other thread has it.
    unsafe { *next.add(i) = step(*sources.get_unchecked(i), around) };
}

/// A 1-D texture: the same buffer and the same indices, but read through the texture unit.
///
/// On the first CUDA GPUs that was the way to get a cache, since plain loads had none. The texture
/// knows nothing of rows, so the edges still need their four tests.
///
/// # Safety
///
/// As for [`heat_global`]. The texture's cache does not see writes made during a launch, which is
/// one more reason why `next` must not be the memory behind `now`.
#[kernel]
pub unsafe fn heat_texture_1d(plate: Plate, sources: &[f32], now: Texture1D, next: *mut f32) {
    let Some((x, y)) = plate.my_cell() else {
        return;
    };
    let around = plate.stencil(x, y).map(|i| now.fetch(i as i32));
    let i = (y * plate.pitch + x) as usize;
    // SAFETY: the cell is on the plate, and no other thread has it.
    unsafe { *next.add(i) = step(*sources.get_unchecked(i), around) };
}

/// A 2-D texture: ask for a position, and the hardware works out the address.
///
/// It also clamps a position beyond the edge to the nearest cell, which is just the plate's rule.
/// So the four tests are gone. On today's GPUs that makes the kernel simpler, but not faster.
///
/// # Safety
///
/// As for [`heat_texture_1d`].
#[kernel]
pub unsafe fn heat_texture_2d(plate: Plate, sources: &[f32], now: Texture2D, next: *mut f32) {
    let Some((x, y)) = plate.my_cell() else {
        return;
    };
    // A cell's centre is half a unit in from its corner.
    let (u, v) = (x as f32 + 0.5, y as f32 + 0.5);
    let around = [
        now.sample(u, v),
        now.sample(u - 1.0, v),
        now.sample(u + 1.0, v),
        now.sample(u, v - 1.0),
        now.sample(u, v + 1.0),
    ];
    let i = (y * plate.pitch + x) as usize;
    // SAFETY: the cell is on the plate, and no other thread has it.
    unsafe { *next.add(i) = step(*sources.get_unchecked(i), around) };
}
