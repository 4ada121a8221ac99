//! This time the kernel is given, and you write the host's side.
//!
//! `halve` gives one value to each thread, and has a guard. Launch enough threads for any number of
//! values, and not many more. A block can have at most 1,024.

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

pub fn run(
    module: &Module,
    values: &DeviceBuffer<f32>,
    out: &mut DeviceBuffer<f32>,
) -> launch::Result<()> {
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    // TODO: `grid` is the number of blocks, and `block` the number of threads in each.
    let block: u32 = 128;
    let grid: u32 = 1;
    // SAFETY: the launch is one-dimensional, and `out` is as long as `values`.
    unsafe {
        launch!(module.halve<<<grid, block, 0, stream>>>(values, out))?;
    }
    Ok(stream.synchronize()?)
}
