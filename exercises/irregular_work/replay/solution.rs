//! A graph holds the launches, with the addresses that they had when it was recorded. The swaps ran
//! once, on the host, and are no part of it. So every replay begins by reading the same buffer, and
//! must end with its result there.
//!
//! An even number of rounds does. An odd number ends in the other buffer, so a copy brings the
//! result back. It is queued on the stream, which makes it part of the graph. If the caller could
//! choose, recording two games in one graph would save that copy.

use std::mem::swap;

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
        swap(now, next);
    }
    if rounds % 2 == 1 {
        // SAFETY: the buffers are equally long, and the caller keeps them.
        unsafe { next.async_copy_from(&*now, stream)? };
    }
    Ok(())
}
