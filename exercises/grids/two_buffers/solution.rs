//! A stencil cannot work in place. A thread reads its neighbours' cells while their threads write
//! them, so it may see this minute's fire or the last's.
//!
//! With two buffers, a launch reads one and writes the other, and then they change roles. The swap
//! exchanges two handles on the host, and moves no data. It need not wait: a launch takes its
//! addresses as it is queued, and a stream finishes one launch before it starts the next.

use std::mem::swap;

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

pub fn run(
    module: &Module,
    forest: &[u32],
    width: u32,
    height: u32,
    minutes: u32,
) -> launch::Result<Vec<u32>> {
    assert_eq!(forest.len(), (width * height) as usize);
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let block = (16, 16);
    let grid = (width.div_ceil(block.0), height.div_ceil(block.1));

    let mut now = DeviceBuffer::from_slice(forest)?;
    let mut next = DeviceBuffer::from_slice(forest)?;
    for _ in 0..minutes {
        // SAFETY: the buffers are separate, hold a forest each, and outlive the wait below.
        unsafe {
            launch!(module.spread<<<grid, block, 0, stream>>>(&now, &next, width, height))?;
        }
        swap(&mut now, &mut next);
    }
    stream.synchronize()?;
    Ok(now.as_host_vec()?)
}
