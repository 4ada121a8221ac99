//! Allocate, copy in, launch, copy back, free. `from_slice` does the first two, and a
//! `DeviceBuffer` frees its memory when it is dropped.
//!
//! The scores travel both ways, since the kernel reads them before it writes them. The points only
//! go in. A copy is a snapshot: nothing that the kernel does reaches the host until it is copied
//! back.

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

const BLOCK: u32 = 128;

pub fn run(module: &Module, scores: &[u32], points: &[u32]) -> launch::Result<Vec<u32>> {
    let points = DeviceBuffer::from_slice(points)?;
    let mut scores = DeviceBuffer::from_slice(scores)?;
    add_round(module, &points, &mut scores)?;
    Ok(scores.as_host_vec()?)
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
