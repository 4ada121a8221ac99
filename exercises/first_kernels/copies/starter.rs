//! It is quiz night, and the device keeps the score. This is host code: the kernel, in
//! `kernels.rs`, and its launch are written, but a kernel cannot see the host's memory. Get the
//! numbers there, and bring the answer back.
//!
//! - `scores` holds each team's score so far.
//! - `points` holds what each won in this round.
//!
//! Return the new scores, as the kernel works them out.

#![allow(unused)]

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

const BLOCK: u32 = 128;

pub fn run(module: &Module, scores: &[u32], points: &[u32]) -> launch::Result<Vec<u32>> {
    // TODO: copy both slices to the device, each into a `DeviceBuffer`.

    // TODO: call `add_round`, below.

    // TODO: return the device's scores instead of these old ones.
    Ok(scores.to_vec())
}

/// Adds `points` to `scores` on the device, and waits until that is done.
fn add_round(
    module: &Module,
    points: &DeviceBuffer<u32>,
    scores: &mut DeviceBuffer<u32>,
) -> launch::Result<()> {
    assert_eq!(points.len(), scores.len(), "every team needs a score");
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let grid = (points.len() as u32).div_ceil(BLOCK);
    // SAFETY: the buffers are separate and equally long, and outlive the wait below.
    unsafe {
        launch!(module.add_round<<<grid, BLOCK, 0, stream>>>(points, scores))?;
    }
    Ok(stream.synchronize()?)
}
