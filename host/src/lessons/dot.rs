//! When the order of additions changes a sum, which sum is right?

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::dot::BLOCK;
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Cache,
    Tuned,
}

/// The sum of `a[i] * b[i]`, shared among `blocks` blocks.
pub fn dot(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    blocks: usize,
    a: &[f32],
    b: &[f32],
) -> Result<f32> {
    let (a, b) = (DeviceBuffer::from_slice(a)?, DeviceBuffer::from_slice(b)?);
    let mut sums = Sums::new(blocks)?;
    launch_dot(module, stream, variant, &a, &b, &mut sums)?;
    stream.synchronize()?;
    Ok(match variant {
        Variant::Cache => add_partials(&sums.partials.as_host_vec()?),
        Variant::Tuned => sums.total.as_host_vec()?[0],
    })
}

/// Queues a block for each partial sum.
pub fn launch_dot(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    a: &DeviceBuffer<f32>,
    b: &DeviceBuffer<f32>,
    sums: &mut Sums,
) -> Result<()> {
    assert_eq!(a.len(), b.len());
    let (grid, block) = (sums.partials.len() as u32, BLOCK as u32);
    match variant {
        // SAFETY: the partial sums are separate, with one for each block of `BLOCK` threads.
        Variant::Cache => unsafe {
            launch!(module.dot_cache<<<grid, block, 0, stream>>>(a, b, &sums.partials))
        },
        // SAFETY: as above, and allocations are aligned. The counter starts at 0, and each launch
        // leaves it so.
        Variant::Tuned => unsafe {
            launch!(module.dot_tuned<<<grid, block, 0, stream>>>(
                a, b, &sums.partials, &sums.tickets, &sums.total,
            ))
        },
    }
}

/// Where the blocks leave their sums.
pub struct Sums {
    /// One for each block.
    pub partials: DeviceBuffer<f32>,
    /// The tuned kernel's blocks count themselves here, and the last of them writes `total`.
    tickets: DeviceBuffer<u32>,
    total: DeviceBuffer<f32>,
}

impl Sums {
    pub fn new(blocks: usize) -> Result<Self> {
        Ok(Self {
            // SAFETY: each block writes its own before any is read.
            partials: unsafe { DeviceBuffer::uninitialized(blocks)? },
            tickets: DeviceBuffer::zeroed(1)?,
            // SAFETY: it is read only after the kernel that writes it.
            total: unsafe { DeviceBuffer::uninitialized(1)? },
        })
    }
}

/// There are so few that the host can add them, in `f64`.
pub fn add_partials(partials: &[f32]) -> f32 {
    partials.iter().copied().map(f64::from).sum::<f64>() as f32
}

pub fn blocks_to_fill_the_device(variant: Variant) -> Result<usize> {
    let device = CurrentContext::get_device()?;
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?;
    // The tuned kernel's threads hold more registers, so fewer fit.
    let blocks_on_each = match variant {
        Variant::Cache => 8,
        Variant::Tuned => 4,
    };
    Ok(multiprocessors as usize * blocks_on_each)
}
