//! What do the copies cost?
//!
//! The area is the sum of the strips' heights, times their width. Each function here leaves less of
//! that to its caller than the last, and copies less.

use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::integral::BLOCK;
use launch::{Result, launch};

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 10;

/// The curve's height at each of `xs`: 8 bytes a strip go up, and 8 come down.
pub fn upload(module: &Module, stream: &Stream, xs: &[f64]) -> Result<Vec<f64>> {
    let xs = DeviceBuffer::from_slice(xs)?;
    // SAFETY: the kernel writes every height before the host reads any.
    let mut heights = unsafe { DeviceBuffer::uninitialized(xs.len())? };
    launch_upload(module, stream, &xs, &mut heights)?;
    stream.synchronize()?;
    Ok(heights.as_host_vec()?)
}

/// Queues a thread for each of `xs`.
pub fn launch_upload(
    module: &Module,
    stream: &Stream,
    xs: &DeviceBuffer<f64>,
    heights: &mut DeviceBuffer<f64>,
) -> Result<()> {
    assert_eq!(heights.len(), xs.len());
    let blocks = steps(xs.len()).div_ceil(BLOCK);
    // SAFETY: the launch is one-dimensional, and `heights` is a buffer of its own.
    unsafe { launch!(module.integral_upload<<<blocks, BLOCK, 0, stream>>>(xs, heights)) }
}

/// The height of each strip. The device makes the xs, so nothing goes up.
pub fn generate(module: &Module, stream: &Stream, strips: usize) -> Result<Vec<f64>> {
    // SAFETY: the kernel writes every height before the host reads any.
    let mut heights = unsafe { DeviceBuffer::uninitialized(strips)? };
    launch_generate(module, stream, &mut heights)?;
    stream.synchronize()?;
    Ok(heights.as_host_vec()?)
}

/// Queues a thread for each of `heights`.
pub fn launch_generate(
    module: &Module,
    stream: &Stream,
    heights: &mut DeviceBuffer<f64>,
) -> Result<()> {
    let steps = steps(heights.len());
    let (width, blocks) = (1.0 / f64::from(steps), steps.div_ceil(BLOCK));
    // SAFETY: the launch is one-dimensional, and `heights` holds a value for each step.
    unsafe {
        launch!(module.integral_generate<<<blocks, BLOCK, 0, stream>>>(steps, width, heights))
    }
}

/// The sum of the strips' heights. The device adds them too, so only 8 bytes come down.
pub fn reduce(module: &Module, stream: &Stream, strips: usize) -> Result<f64> {
    let mut total = DeviceBuffer::zeroed(1)?;
    launch_reduce(module, stream, strips, &mut total)?;
    stream.synchronize()?;
    Ok(total.as_host_vec()?[0])
}

/// Queues a grid that fills the device, and adds every strip's height to `total[0]`.
pub fn launch_reduce(
    module: &Module,
    stream: &Stream,
    strips: usize,
    total: &mut DeviceBuffer<f64>,
) -> Result<()> {
    assert_eq!(total.len(), 1);
    let steps = steps(strips);
    let (width, blocks) = (1.0 / f64::from(steps), blocks_to_fill_the_device()?);
    // SAFETY: the blocks are rows of `BLOCK` threads, and `total` holds one value.
    unsafe { launch!(module.integral_reduce<<<blocks, BLOCK, 0, stream>>>(steps, width, total)) }
}

/// The kernels count in `u32`, and need room to count past the end.
fn steps(strips: usize) -> u32 {
    assert!(strips <= i32::MAX as usize);
    strips as u32
}

fn blocks_to_fill_the_device() -> Result<u32> {
    let device = CurrentContext::get_device()?;
    let multiprocessors = device.get_attribute(DeviceAttribute::MultiprocessorCount)?;
    Ok(multiprocessors as u32 * BLOCKS_PER_MULTIPROCESSOR)
}
