//! How does a grid of threads share out one long array?

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::{Result, launch};

/// Threads in a block: a whole number of warps, and small enough for several blocks to share a
/// multiprocessor.
const BLOCK: u32 = 256;
/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Blocks,
    Threads,
    Guarded,
    GridStride,
    Float4,
}

/// `a + b`, element by element.
pub fn add(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &[f32],
    b: &[f32],
) -> Result<Vec<f32>> {
    let (a, b) = (DeviceBuffer::from_slice(a)?, DeviceBuffer::from_slice(b)?);
    // SAFETY: the kernel writes every element before the host reads any.
    let mut c = unsafe { DeviceBuffer::uninitialized(a.len())? };
    launch_add(module, stream, variant, &a, &b, &mut c)?;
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
) -> Result<()> {
    assert!(a.len() == c.len() && b.len() == c.len());
    let n = c.len() as u32;
    let (kernel, blocks, threads) = match variant {
        Variant::Blocks => ("vector_add_blocks", n, 1),
        Variant::Threads => ("vector_add_threads", 1, n),
        Variant::Guarded => ("vector_add_guarded", n.div_ceil(BLOCK), BLOCK),
        Variant::GridStride => (
            "vector_add_grid_stride",
            blocks_to_fill_the_device()?,
            BLOCK,
        ),
        Variant::Float4 => ("vector_add_float4", n.div_ceil(4 * BLOCK), BLOCK),
    };
    let kernel = module.get_function(kernel)?;
    // SAFETY: each kernel has the launch shape that it asks for, and `c` is a buffer of its own.
    unsafe { launch!(kernel<<<blocks, threads, 0, stream>>>(a, b, c)) }
}

fn blocks_to_fill_the_device() -> Result<u32> {
    let device = CurrentContext::get_device()?;
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?;
    Ok(multiprocessors as u32 * BLOCKS_PER_MULTIPROCESSOR)
}
