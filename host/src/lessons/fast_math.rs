//! What do accurate functions cost, and what do fast ones get wrong?

use cust::memory::DeviceCopy;
use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::fast_math::Function;
use launch::{Result, launch};

const BLOCK: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Accurate,
    Approximate,
    Double,
}

/// `function` of each `x` and `y`. `T` is `f64` for [`Variant::Double`], and `f32` for the others:
/// `launch!` refuses any other type.
pub fn evaluate<T: DeviceCopy + Default>(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    function: Function,
    x: &[f32],
    y: &[f32],
) -> Result<Vec<T>> {
    let (x, y) = (DeviceBuffer::from_slice(x)?, DeviceBuffer::from_slice(y)?);
    // SAFETY: the kernel writes every element before the host reads any.
    let mut results = unsafe { DeviceBuffer::uninitialized(x.len())? };
    launch_evaluate(module, stream, variant, function, &x, &y, &mut results)?;
    stream.synchronize()?;
    Ok(results.as_host_vec()?)
}

/// Queues a thread for each result on `stream`.
pub fn launch_evaluate<T: DeviceCopy + Default>(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    function: Function,
    x: &DeviceBuffer<f32>,
    y: &DeviceBuffer<f32>,
    results: &mut DeviceBuffer<T>,
) -> Result<()> {
    assert!(x.len() == results.len() && y.len() == results.len());
    let kernel = module.get_function(match variant {
        Variant::Accurate => "fast_math_accurate",
        Variant::Approximate => "fast_math_approximate",
        Variant::Double => "fast_math_double",
    })?;
    let grid = (results.len() as u32).div_ceil(BLOCK);
    // The kernel is handed its zero, so that the compiler cannot drop the repeats.
    let zero = T::default();
    // SAFETY: `results` is a buffer of its own, as long as the inputs. `launch!` checks its type.
    unsafe { launch!(kernel<<<grid, BLOCK, 0, stream>>>(function, x, y, results, zero)) }
}
