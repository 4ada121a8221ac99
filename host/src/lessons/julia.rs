//! How does a two-dimensional grid draw a picture?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::julia::{ROWS_PER_THREAD, View};
use launch::{Result, launch};

/// The side of a block of threads.
const TILE: u32 = 16;
/// The tuned kernel's block. A warp covers 8×4 pixels, which escape together more often than a row
/// of 32 does.
const TUNED_BLOCK: (u32, u32) = (8, 16);

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Blocks,
    Tiles,
    Tuned,
}

/// How many steps each pixel of `view` survives, row by row.
pub fn escape_times(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    view: View,
) -> Result<Vec<u32>> {
    // There is nothing to copy in: a thread's input is its own position.
    // SAFETY: the kernel writes every pixel before the host reads any.
    let mut times = unsafe { DeviceBuffer::uninitialized(pixels(view))? };
    launch_escape_times(module, stream, variant, view, &mut times)?;
    stream.synchronize()?;
    Ok(times.as_host_vec()?)
}

/// Queues the drawing of `view` into `times`.
pub fn launch_escape_times(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    view: View,
    times: &mut DeviceBuffer<u32>,
) -> Result<()> {
    assert_eq!(times.len(), pixels(view));
    // How many blocks it takes to cover the picture, if each draws so many pixels.
    let cover = |across, down| (view.width.div_ceil(across), view.height.div_ceil(down));
    let (kernel, grid, block) = match variant {
        Variant::Blocks => ("julia_blocks", cover(1, 1), (1, 1)),
        Variant::Tiles => ("julia_tiles", cover(TILE, TILE), (TILE, TILE)),
        Variant::Tuned => {
            let (across, down) = TUNED_BLOCK;
            let grid = cover(across, down * ROWS_PER_THREAD);
            ("julia_tuned", grid, TUNED_BLOCK)
        }
    };
    let kernel = module.get_function(kernel)?;
    // SAFETY: `times` holds a value for each pixel, and each kernel has the launch shape that it
    // asks for.
    unsafe { launch!(kernel<<<grid, block, 0, stream>>>(view, times)) }
}

fn pixels(View { width, height, .. }: View) -> usize {
    width.checked_mul(height).expect("indices are `u32`s") as usize
}
