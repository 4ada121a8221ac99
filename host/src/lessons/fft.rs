//! How few trips to memory does a transform need, when every output depends on every input?

use std::f64::consts::PI;

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::fft::complex::Complex;
use kernels::fft::registers::KEPT;
use kernels::fft::{BLOCK, WIDEST};
use launch::{Result, launch};

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Stages,
    Shared,
    Registers,
}

/// The Fourier transform of each row of `input`. Their `width` is a power of two, from [`KEPT`] up.
pub fn transform(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    input: &[Complex],
    width: usize,
) -> Result<Vec<Complex>> {
    let input = DeviceBuffer::from_slice(input)?;
    let twiddles = DeviceBuffer::from_slice(&twiddles(width))?;
    // SAFETY: the kernels write every point before anything reads it.
    let mut output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    launch_transform(module, stream, variant, &input, &twiddles, &mut output)?;
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Each stage's twiddles, one stage after another from index 1. Working in `f64` rounds each just once.
pub fn twiddles(width: usize) -> Vec<Complex> {
    let twiddle = |i: usize| {
        let half = 1 << i.max(1).ilog2();
        let (sin, cos) = (-PI * (i % half) as f64 / half as f64).sin_cos();
        Complex {
            re: cos as f32,
            im: sin as f32,
        }
    };
    (0..width).map(twiddle).collect()
}

/// Queues the transform of `input` into `output`, in rows as wide as `twiddles`.
pub fn launch_transform(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    input: &DeviceBuffer<Complex>,
    twiddles: &DeviceBuffer<Complex>,
    output: &mut DeviceBuffer<Complex>,
) -> Result<()> {
    let (points, width) = (input.len(), twiddles.len());
    assert!(width.is_power_of_two() && width >= KEPT && points.is_multiple_of(width));
    assert!(output.len() == points && points < 1 << 31);
    let (name, block) = match variant {
        Variant::Stages => return launch_stages(module, stream, input, twiddles, output),
        Variant::Shared => ("fft_shared", BLOCK),
        Variant::Registers => ("fft_registers", width / KEPT),
    };
    assert!(width <= WIDEST);
    let (kernel, rows) = (module.get_function(name)?, (points / width) as u32);
    // SAFETY: there is a block for each row, with the threads that the kernel asks for, and the
    // buffers are separate.
    unsafe { launch!(kernel<<<rows, block as u32, 0, stream>>>(input, twiddles, output)) }
}

fn launch_stages(
    module: &Module,
    stream: &Stream,
    input: &DeviceBuffer<Complex>,
    twiddles: &DeviceBuffer<Complex>,
    output: &DeviceBuffer<Complex>,
) -> Result<()> {
    let (width, block) = (twiddles.len() as u32, BLOCK as u32);
    let grid = input.len().div_ceil(BLOCK) as u32;
    // SAFETY: there is a thread for each point, and the buffers are separate.
    unsafe { launch!(module.fft_reorder<<<grid, block, 0, stream>>>(input, output, width))? };
    for stage in 0..width.ilog2() {
        let half = 1_usize << stage;
        // SAFETY: there is a thread for each two points, and `half` is below the width.
        unsafe {
            launch!(module.fft_stage<<<grid.div_ceil(2), block, 0, stream>>>(twiddles, output, half))?
        };
    }
    Ok(())
}
