//! How can a kernel read rows, write columns, and coalesce both?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::transpose::{BLOCK_ROWS, TILE, WIDE_TILE};
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Naive,
    Tiled,
    Padded,
    Tuned,
}

/// Turns `height` rows of `width` values into `width` rows of `height`.
pub fn transpose(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    input: &[f32],
    (width, height): (usize, usize),
) -> Result<Vec<f32>> {
    let input = DeviceBuffer::from_slice(input)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    launch_transpose(
        module,
        stream,
        variant,
        &input,
        &mut output,
        (width, height),
    )?;
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Queues the transpose on `stream`, with a block for each tile of the input.
pub fn launch_transpose(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    input: &DeviceBuffer<f32>,
    output: &mut DeviceBuffer<f32>,
    (width, height): (usize, usize),
) -> Result<()> {
    assert!(width.checked_mul(height) == Some(input.len()) && output.len() == input.len());
    let (kernel, tile, block_rows) = match variant {
        Variant::Naive => ("transpose_naive", TILE, TILE),
        Variant::Tiled => ("transpose_tiled", TILE, TILE),
        Variant::Padded => ("transpose_padded", TILE, TILE),
        Variant::Tuned => ("transpose_tuned", WIDE_TILE, BLOCK_ROWS),
    };
    let kernel = module.get_function(kernel)?;
    let grid = (width.div_ceil(tile) as u32, height.div_ceil(tile) as u32);
    let block = (tile as u32, block_rows as u32);
    // SAFETY: each kernel has the launch shape that it asks for, and the two buffers are separate
    // and hold the whole matrix.
    unsafe { launch!(kernel<<<grid, block, 0, stream>>>(input, output, width, height)) }
}
