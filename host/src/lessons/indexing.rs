//! How does a thread know which one it is?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::indexing::Line;
use launch::{Result, launch};

/// Every variant's blocks hold this many threads. Only their shape differs.
const BLOCK_SIZE: u32 = 256;

/// Along x, y and z.
pub type Extents = (u32, u32, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    OneD,
    TwoD,
    ThreeD,
    Classic,
}

/// Has each of `n` threads sign a register with its place in the launch.
pub fn sign(module: &Module, stream: &Stream, variant: Variant, n: usize) -> Result<Vec<Line>> {
    // SAFETY: the kernel writes every line before the host reads any.
    let mut register = unsafe { DeviceBuffer::uninitialized(n)? };
    launch_sign(module, stream, variant, &mut register)?;
    stream.synchronize()?;
    Ok(register.as_host_vec()?)
}

/// Queues a thread for each line of `register`.
pub fn launch_sign(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    register: &mut DeviceBuffer<Line>,
) -> Result<()> {
    // Even the spare threads' numbers must fit in a `u32`.
    assert!(register.len() <= i32::MAX as usize);
    let n = register.len() as u32;
    let kernel = module.get_function(match variant {
        Variant::OneD => "indexing_1d",
        Variant::TwoD => "indexing_2d",
        Variant::ThreeD | Variant::Classic => "indexing_3d",
    })?;
    let (grid, block) = grid_and_block(variant, n);
    // SAFETY: `register` holds `n` lines, a block is eight whole warps, and no kernel is given more
    // dimensions than it counts.
    unsafe { launch!(kernel<<<grid, block, 0, stream>>>(register, n)) }
}

/// A launch of at least `n` threads. All but the first hold their blocks in hundreds, rounded up.
pub fn grid_and_block(variant: Variant, n: u32) -> (Extents, Extents) {
    let blocks = n.div_ceil(BLOCK_SIZE);
    let hundreds = blocks.div_ceil(100);
    match variant {
        Variant::OneD => ((blocks, 1, 1), (256, 1, 1)),
        Variant::TwoD => ((100, hundreds, 1), (16, 16, 1)),
        Variant::ThreeD => ((20, 5, hundreds), (8, 2, 16)),
        Variant::Classic => ((100, hundreds, 1), (4, 8, 8)),
    }
}
