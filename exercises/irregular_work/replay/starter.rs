//! Children in a ring pass sweets along, and a launch of the kernel in `kernels.rs` is one round.
//! `run` queues the rounds of one game. To save launches, its caller records it once, as a graph,
//! and replays that for game after game:
//!
//! ```text
//! let game = Graph::capture(stream, || run(module, stream, &mut now, &mut next, rounds))?;
//! for _ in 0..games {
//!     game.launch(stream)?;
//! }
//! ```
//!
//! Each game should go on from where the last one ended, but some rounds get lost. Fix this host
//! code.
//!
//! - `now` holds each child's sweets. The caller reads it again after the last game.
//! - `next` is as long, and holds nothing yet.
//!
//! Only queue work on `stream`. While it is being recorded, nothing may wait or allocate.

#![allow(unused)]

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
    // TODO: make this right when it is replayed, for any number of rounds.
    for _ in 0..rounds {
        // SAFETY: the buffers are separate and equally long, and the caller keeps them.
        unsafe { launch!(module.pass_sweets<<<grid, BLOCK, 0, stream>>>(&*now, &*next))? };
        swap(now, next);
    }
    Ok(())
}
