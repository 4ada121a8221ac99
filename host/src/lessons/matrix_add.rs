//! How does a two-dimensional grid cover a matrix?

use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::{Result, launch};

/// The side of a block of threads.
const TILE: u32 = 16;

/// Along x and y. For a matrix, that is its width and its height.
pub type Extents = (u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Tiles,
    Swapped,
    Flat,
}

/// `a + b`, for matrices that are stored row by row.
pub fn add(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &[f32],
    b: &[f32],
    size: Extents,
) -> Result<Vec<f32>> {
    let (a, b) = (DeviceBuffer::from_slice(a)?, DeviceBuffer::from_slice(b)?);
    // SAFETY: the kernel writes every element before the host reads any.
    let mut c = unsafe { DeviceBuffer::uninitialized(a.len())? };
    launch_add(module, stream, variant, &a, &b, &mut c, size)?;
    stream.synchronize()?;
    Ok(c.as_host_vec()?)
}

/// Queues `c = a + b` on `stream`.
pub fn launch_add(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &DeviceBuffer<f32>,
    b: &DeviceBuffer<f32>,
    c: &mut DeviceBuffer<f32>,
    (width, height): Extents,
) -> Result<()> {
    let n = width.checked_mul(height).expect("indices are `u32`s") as usize;
    assert!(a.len() == n && b.len() == n && c.len() == n);
    let kernel = module.get_function(match variant {
        Variant::Tiles => "matrix_add_tiles",
        Variant::Swapped => "matrix_add_swapped",
        Variant::Flat => "matrix_add_flat",
    })?;
    let (grid, block) = grid_and_block(variant, (width, height));
    // SAFETY: each kernel has the launch shape that it asks for, and `c` is a buffer of its own.
    unsafe { launch!(kernel<<<grid, block, 0, stream>>>(a, b, c, width, height)) }
}

/// The grid is rounded up both ways, or the last rows and columns would get no threads.
pub fn grid_and_block(variant: Variant, (width, height): Extents) -> (Extents, Extents) {
    let (across, down) = (width.div_ceil(TILE), height.div_ceil(TILE));
    let threads = TILE * TILE;
    match variant {
        Variant::Tiles => ((across, down), (TILE, TILE)),
        Variant::Swapped => ((down, across), (TILE, TILE)),
        Variant::Flat => (((width * height).div_ceil(threads), 1), (threads, 1)),
    }
}
