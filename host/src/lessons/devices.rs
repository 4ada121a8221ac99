//! What is in this machine?

use cust::device::DeviceAttribute::*;
use cust::prelude::{Context, Device, DeviceBuffer, Module, Stream, StreamFlags};
use launch::{Result, launch};

/// What the driver says of a device. Memories are in bytes.
pub struct Properties {
    pub name: String,
    pub compute_capability: (usize, usize),
    pub multiprocessors: usize,
    pub clock_kilohertz: usize,
    pub global_memory: usize,
    pub constant_memory: usize,
    pub shared_memory_per_block: usize,
    pub registers_per_block: usize,
    pub threads_per_warp: usize,
    pub threads_per_block: usize,
    pub threads_per_multiprocessor: usize,
    pub largest_block: [usize; 3],
    pub largest_grid: [usize; 3],
    pub concurrent_kernels: bool,
}

/// Asks the driver. This needs no context.
pub fn properties(device: Device) -> Result<Properties> {
    let get = |attribute| device.get_attribute(attribute).map(|value| value as usize);
    Ok(Properties {
        name: device.name()?,
        compute_capability: (get(ComputeCapabilityMajor)?, get(ComputeCapabilityMinor)?),
        multiprocessors: get(MultiprocessorCount)?,
        clock_kilohertz: get(ClockRate)?,
        global_memory: device.total_memory()?,
        constant_memory: get(TotalConstantMemory)?,
        shared_memory_per_block: get(MaxSharedMemoryPerBlock)?,
        registers_per_block: get(MaxRegistersPerBlock)?,
        threads_per_warp: get(WarpSize)?,
        threads_per_block: get(MaxThreadsPerBlock)?,
        threads_per_multiprocessor: get(MaxThreadsPerMultiprocessor)?,
        largest_block: [get(MaxBlockDimX)?, get(MaxBlockDimY)?, get(MaxBlockDimZ)?],
        largest_grid: [get(MaxGridDimX)?, get(MaxGridDimY)?, get(MaxGridDimZ)?],
        concurrent_kernels: get(ConcurrentKernels)? != 0,
    })
}

/// A device that is ready for launches. Fields are dropped in order, so the context goes last.
pub struct Chosen {
    pub module: Module,
    pub stream: Stream,
    _context: Context,
}

/// Choosing a device means making its context current. Modules, streams and memory all belong to
/// the context that was current when they were made.
pub fn choose(device: Device, ptx: &str) -> Result<Chosen> {
    let context = Context::new(device)?;
    Ok(Chosen {
        module: Module::from_ptx(ptx, &[])?,
        stream: Stream::new(StreamFlags::DEFAULT, None)?,
        _context: context,
    })
}

/// Asks a kernel how many threads make a warp.
pub fn warp_size(module: &Module, stream: &Stream) -> Result<u32> {
    // SAFETY: the kernel writes it before the host reads it.
    let mut size = unsafe { DeviceBuffer::uninitialized(1)? };
    launch_warp_size(module, stream, &mut size)?;
    stream.synchronize()?;
    Ok(size.as_host_vec()?[0])
}

/// Queues the one thread that writes `size[0]`.
pub fn launch_warp_size(
    module: &Module,
    stream: &Stream,
    size: &mut DeviceBuffer<u32>,
) -> Result<()> {
    assert_eq!(size.len(), 1);
    // SAFETY: one thread writes one `u32`, and `size` holds one.
    unsafe { launch!(module.devices_warp_size<<<1, 1, 0, stream>>>(size)) }
}
