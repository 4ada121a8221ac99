//! A table is described as rows by columns, but a grid as x by y, and x runs along a row. So the
//! width comes first, and each side is rounded up by the block's side in the same direction.
//!
//! The wrong grid had plenty of threads, in the wrong places. The kernel's guard turned those away
//! without a word, and the cells that had no thread were never written.

use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

pub fn run(
    module: &Module,
    table: &mut DeviceBuffer<u32>,
    width: u32,
    height: u32,
) -> launch::Result<()> {
    let block = (32, 8);
    let grid = (width.div_ceil(block.0), height.div_ceil(block.1));

    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    assert_eq!(table.len(), (width * height) as usize);
    // SAFETY: the launch does not use z, and `table` is large enough and outlives the wait below.
    unsafe {
        launch!(module.times_table<<<grid, block, 0, stream>>>(table, width, height))?;
    }
    Ok(stream.synchronize()?)
}
