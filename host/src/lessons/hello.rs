//! What runs when a kernel is launched?

use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::{Result, launch};

/// Small, so that a few lines of output show more than one block.
const BLOCK: u32 = 4;

/// Runs a kernel that does nothing. A module holds compiled kernels, and a stream is a queue of work
/// for the device.
pub fn do_nothing(module: &Module, stream: &Stream) -> Result<()> {
    launch_nothing(module, stream)?;
    // If a kernel fails, this is where the host finds out.
    Ok(stream.synchronize()?)
}

/// Queues the empty kernel on `stream`.
pub fn launch_nothing(module: &Module, stream: &Stream) -> Result<()> {
    // The launch reads <<<blocks, threads in each, bytes of shared memory, stream>>>.
    // SAFETY: the kernel touches no memory.
    unsafe { launch!(module.hello_empty<<<1, 1, 0, stream>>>()) }
}

/// Has each of `threads` threads print a line and write down its number. The host is free to do
/// something `meanwhile`.
pub fn roll_call(
    module: &Module,
    stream: &Stream,
    threads: usize,
    meanwhile: impl FnOnce(),
) -> Result<Vec<u32>> {
    // SAFETY: the kernel writes every element before the host reads any.
    let mut register = unsafe { DeviceBuffer::uninitialized(threads)? };
    launch_roll_call(module, stream, &mut register)?;
    meanwhile();
    // Only now do the kernel's lines appear.
    stream.synchronize()?;
    Ok(register.as_host_vec()?)
}

/// Queues a thread for each place in `register`.
pub fn launch_roll_call(
    module: &Module,
    stream: &Stream,
    register: &mut DeviceBuffer<u32>,
) -> Result<()> {
    let threads = u32::try_from(register.len()).expect("the kernel counts in `u32`");
    let blocks = threads.div_ceil(BLOCK);
    // SAFETY: the launch is one-dimensional, and `register` has a place for each thread.
    unsafe { launch!(module.hello_print<<<blocks, BLOCK, 0, stream>>>(threads, register)) }
}
