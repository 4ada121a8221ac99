//! What does a branch cost when the threads of a warp disagree?

use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::{Result, launch};

/// An even number of warps, since [`Variant::ByWarp`] pairs them.
const BLOCK: u32 = 256;
/// How long each arm of the branch is.
pub const ROUNDS: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    ByLane,
    ByWarp,
}

/// Stirs the even elements of `values`, and shakes the odd ones.
pub fn process(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    values: &[u32],
) -> Result<Vec<u32>> {
    let input = DeviceBuffer::from_slice(values)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    launch_process(module, stream, variant, &input, &mut output)?;
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Queues a thread for each element on `stream`.
pub fn launch_process(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    input: &DeviceBuffer<u32>,
    output: &mut DeviceBuffer<u32>,
) -> Result<()> {
    assert_eq!(input.len(), output.len());
    let kernel = module.get_function(match variant {
        Variant::ByLane => "divergence_by_lane",
        Variant::ByWarp => "divergence_by_warp",
    })?;
    let grid = (input.len() as u32).div_ceil(BLOCK);
    // SAFETY: the buffers are separate and equally long, and a block is whole pairs of warps.
    unsafe { launch!(kernel<<<grid, BLOCK, 0, stream>>>(input, output, ROUNDS)) }
}
