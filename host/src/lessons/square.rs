//! Can the host and the device share one function?

use cust::prelude::{DeviceBuffer, Module, Stream};
use launch::{Result, launch};

const BLOCK: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    InPlace,
    OneFunction,
}

/// The square of each value. One buffer is both the kernel's input and its output.
pub fn square_all(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    values: &[f32],
) -> Result<Vec<f32>> {
    let mut values = DeviceBuffer::from_slice(values)?;
    launch_square(module, stream, variant, &mut values)?;
    stream.synchronize()?;
    Ok(values.as_host_vec()?)
}

/// Queues the squaring of `values`, in place.
pub fn launch_square(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    values: &mut DeviceBuffer<f32>,
) -> Result<()> {
    let n = u32::try_from(values.len()).expect("the kernels count in `u32`");
    let kernel = module.get_function(match variant {
        Variant::InPlace => "square_in_place",
        Variant::OneFunction => "square_by_function",
    })?;
    let blocks = n.div_ceil(BLOCK);
    // SAFETY: the launch is one-dimensional, and `values` holds `n` values.
    unsafe { launch!(kernel<<<blocks, BLOCK, 0, stream>>>(values, n)) }
}
