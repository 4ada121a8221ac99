//! What does it cost when neighbouring threads are not neighbours in memory?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::coalescing::Particle;
use launch::{Result, launch};

const BLOCK: u32 = 256;

/// Which element thread `i` reads.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// Element `i`.
    Unit,
    /// Element `i * stride`, wrapping round at the end.
    Stride(usize),
    /// Element `i + offset`.
    Offset(usize),
}

impl Pattern {
    /// How many elements are copied from an input of `length`.
    pub fn outputs(self, length: usize) -> usize {
        match self {
            Self::Offset(offset) => length.saturating_sub(offset),
            _ => length,
        }
    }
}

/// The elements of `input` that `pattern` picks.
pub fn copy(module: &Module, stream: &Stream, pattern: Pattern, input: &[f32]) -> Result<Vec<f32>> {
    let input = DeviceBuffer::from_slice(input)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut output = unsafe { DeviceBuffer::uninitialized(pattern.outputs(input.len()))? };
    launch_copy(module, stream, pattern, &input, &mut output)?;
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Queues that copy on `stream`.
pub fn launch_copy(
    module: &Module,
    stream: &Stream,
    pattern: Pattern,
    input: &DeviceBuffer<f32>,
    output: &mut DeviceBuffer<f32>,
) -> Result<()> {
    assert_eq!(output.len(), pattern.outputs(input.len()));
    let grid = (output.len() as u32).div_ceil(BLOCK);
    match pattern {
        // SAFETY: `output` is a buffer of its own, with room for each element that is read.
        Pattern::Unit => unsafe {
            launch!(module.coalescing_unit<<<grid, BLOCK, 0, stream>>>(input, output))
        },
        // SAFETY: as above.
        Pattern::Stride(stride) => unsafe {
            launch!(module.coalescing_strided<<<grid, BLOCK, 0, stream>>>(input, stride, output))
        },
        // SAFETY: as above.
        Pattern::Offset(offset) => unsafe {
            launch!(module.coalescing_misaligned<<<grid, BLOCK, 0, stream>>>(input, offset, output))
        },
    }
}

/// Which side of a copy goes to shuffled places.
#[derive(Clone, Copy)]
pub enum Shuffle {
    /// `output[i] = input[places[i]]`
    Gather,
    /// `output[places[i]] = input[i]`
    Scatter,
}

/// `input`, in another order.
///
/// # Safety
///
/// `places` must hold each index of `input` once.
pub unsafe fn shuffle(
    module: &Module,
    stream: &Stream,
    way: Shuffle,
    input: &[f32],
    places: &[u32],
) -> Result<Vec<f32>> {
    let input = DeviceBuffer::from_slice(input)?;
    let places = DeviceBuffer::from_slice(places)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    // SAFETY: the caller answers for `places`.
    unsafe { launch_shuffle(module, stream, way, &input, &places, &mut output)? };
    stream.synchronize()?;
    Ok(output.as_host_vec()?)
}

/// Queues that shuffle on `stream`.
///
/// # Safety
///
/// As for [`shuffle`].
pub unsafe fn launch_shuffle(
    module: &Module,
    stream: &Stream,
    way: Shuffle,
    input: &DeviceBuffer<f32>,
    places: &DeviceBuffer<u32>,
    output: &mut DeviceBuffer<f32>,
) -> Result<()> {
    assert!(input.len() == output.len() && places.len() == output.len());
    let grid = (output.len() as u32).div_ceil(BLOCK);
    let kernel = module.get_function(match way {
        Shuffle::Gather => "coalescing_gather",
        Shuffle::Scatter => "coalescing_scatter",
    })?;
    // SAFETY: `output` is a buffer of its own, and the caller answers for `places`.
    unsafe { launch!(kernel<<<grid, BLOCK, 0, stream>>>(input, places, output)) }
}

/// Each particle's mass times its speed, from an array of structs.
pub fn momenta_of_structs(
    module: &Module,
    stream: &Stream,
    particles: &[Particle],
) -> Result<Vec<f32>> {
    let particles = DeviceBuffer::from_slice(particles)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut momenta = unsafe { DeviceBuffer::uninitialized(particles.len())? };
    launch_structs(module, stream, &particles, &mut momenta)?;
    stream.synchronize()?;
    Ok(momenta.as_host_vec()?)
}

/// Queues [`momenta_of_structs`]' kernel on `stream`.
pub fn launch_structs(
    module: &Module,
    stream: &Stream,
    particles: &DeviceBuffer<Particle>,
    momenta: &mut DeviceBuffer<f32>,
) -> Result<()> {
    assert_eq!(particles.len(), momenta.len());
    let grid = (momenta.len() as u32).div_ceil(BLOCK);
    // SAFETY: `momenta` is a buffer of its own, with an element for each particle.
    unsafe { launch!(module.coalescing_structs<<<grid, BLOCK, 0, stream>>>(particles, momenta)) }
}

/// The same momenta, from an array for each field.
pub fn momenta_of_arrays(
    module: &Module,
    stream: &Stream,
    masses: &[f32],
    speeds: &[f32],
) -> Result<Vec<f32>> {
    let masses = DeviceBuffer::from_slice(masses)?;
    let speeds = DeviceBuffer::from_slice(speeds)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut momenta = unsafe { DeviceBuffer::uninitialized(masses.len())? };
    launch_arrays(module, stream, &masses, &speeds, &mut momenta)?;
    stream.synchronize()?;
    Ok(momenta.as_host_vec()?)
}

/// Queues [`momenta_of_arrays`]' kernel on `stream`.
pub fn launch_arrays(
    module: &Module,
    stream: &Stream,
    masses: &DeviceBuffer<f32>,
    speeds: &DeviceBuffer<f32>,
    momenta: &mut DeviceBuffer<f32>,
) -> Result<()> {
    assert!(masses.len() == momenta.len() && speeds.len() == momenta.len());
    let grid = (momenta.len() as u32).div_ceil(BLOCK);
    // SAFETY: `momenta` is a buffer of its own, with an element for each particle.
    unsafe {
        launch!(module.coalescing_arrays<<<grid, BLOCK, 0, stream>>>(masses, speeds, momenta))
    }
}
