//! How many warps can a multiprocessor keep at hand, and does it matter?

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::function::Function;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::occupancy::{PASSES, STATE};
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Light,
    Registers,
    Spilled,
}

impl Variant {
    pub fn kernel(self, module: &Module) -> Result<Function<'_>> {
        Ok(module.get_function(match self {
            Self::Light => "occupancy_light",
            Self::Registers => "occupancy_registers",
            Self::Spilled => "occupancy_spilled",
        })?)
    }
}

/// The percentage of a multiprocessor that blocks of `block` threads fill. It is 0 if none fits.
pub fn occupancy(kernel: &Function, block: u32) -> Result<u32> {
    // The occupancy calculator: how many such blocks fit on one multiprocessor?
    let resident = kernel.max_active_blocks_per_multiprocessor(block.into(), 0)?;
    let device = CurrentContext::get_device()?;
    let most_threads = device.get_attribute(DeviceAttribute::MaxThreadsPerMultiprocessor)?;
    Ok(100 * resident * block / most_threads as u32)
}

/// Takes each of `values` through the variant's kernel, in blocks of `block` threads.
pub fn process(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    block: u32,
    values: &[u32],
) -> Result<Vec<u32>> {
    let input = DeviceBuffer::from_slice(values)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    launch_process(module, stream, variant, block, &input, &mut output)?;
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Queues a thread for each element on `stream`.
pub fn launch_process(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    block: u32,
    input: &DeviceBuffer<u32>,
    output: &mut DeviceBuffer<u32>,
) -> Result<()> {
    assert_eq!(input.len(), output.len());
    let kernel = variant.kernel(module)?;
    let grid = (input.len() as u32).div_ceil(block);
    // SAFETY: the buffers are separate and equally long.
    unsafe {
        match variant {
            Variant::Light => launch!(kernel<<<grid, block, 0, stream>>>(input, output)),
            Variant::Registers => {
                launch!(kernel<<<grid, block, 0, stream>>>(input, output, PASSES))
            }
            Variant::Spilled => {
                launch!(kernel<<<grid, block, 0, stream>>>(input, output, PASSES, STATE))
            }
        }
    }
}
