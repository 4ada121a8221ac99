//! Never swaps, and copies the result back after every round.

use cust::memory::AsyncCopyDestination;
use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::launch;

const BLOCK: u32 = 128;

/// # Safety
///
/// The buffers must be equally long. The caller must keep them until the last replay is done.
pub unsafe fn run(
    module: &Module,
    stream: &Stream,
    now: &mut DeviceBuffer<u32>,
    next: &mut DeviceBuffer<u32>,
    rounds: u32,
) -> launch::Result<()> {
    let grid = (now.len() as u32).div_ceil(BLOCK);
    for _ in 0..rounds {
        // SAFETY: the buffers are separate and equally long, and the caller keeps them.
        unsafe { launch!(module.pass_sweets<<<grid, BLOCK, 0, stream>>>(&*now, &*next))? };
        // SAFETY: the buffers are equally long, and the caller keeps them.
        unsafe { now.async_copy_from(&*next, stream)? };
    }
    Ok(())
}
