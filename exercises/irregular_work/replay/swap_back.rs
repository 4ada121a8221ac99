//! Puts the handles back as they were, which moves no data, and is not replayed.

use std::mem::swap;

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
        swap(now, next);
    }
    if rounds % 2 == 1 {
        swap(now, next);
    }
    Ok(())
}
