//! Which memory suits each part of a convolution?

use std::array;

use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream};
use cust_ext::{Filter, Float4, Plane};
use kernels::blur::{MAX_RADIUS, Pass, TILE};
use launch::{Result, launch};

/// A texture tells this many positions apart between one pixel and the next.
pub const FILTER_STEPS: f32 = 256.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Global,
    Constant,
    Tile,
    Texture,
}

#[derive(Clone, Copy)]
pub enum Along {
    Rows,
    Columns,
}

/// Blurs a picture of four floats to a pixel, by 2 × radius + 1 `weights`.
pub fn blur(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    weights: &[f32],
    picture: &[f32],
    (width, height): (u32, u32),
) -> Result<Vec<f32>> {
    let weights = upload_weights(module, weights)?;
    let sharp = Plane::from_slice(picture, width, height)?;
    // SAFETY: the first pass writes every pixel before the second reads any.
    let mut halfway = unsafe { Plane::uninitialized(width, height)? };
    // SAFETY: the second pass writes every pixel before the host reads any.
    let mut blurred = unsafe { Plane::uninitialized(width, height)? };

    let pass = |along, from: &_, to: &mut _| {
        launch_pass(module, stream, variant, along, &weights, from, to)
    };
    pass(Along::Rows, &sharp, &mut halfway)?;
    pass(Along::Columns, &halfway, &mut blurred)?;
    stream.synchronize()?;
    blurred.as_host_vec()
}

/// Copies the weights to constant memory, which is found by name and filled whole, and to global.
pub fn upload_weights(module: &Module, weights: &[f32]) -> Result<DeviceBuffer<f32>> {
    assert!(weights.len() % 2 == 1 && weights.len() / 2 <= MAX_RADIUS);
    let all_weights: [f32; 2 * MAX_RADIUS + 1] = padded(weights);
    let all_samples: [[f32; 2]; MAX_RADIUS + 1] = padded(&paired(weights));
    module
        .get_global(c"BLUR_WEIGHTS")?
        .copy_from(&all_weights)?;
    module
        .get_global(c"BLUR_SAMPLES")?
        .copy_from(&all_samples)?;
    Ok(DeviceBuffer::from_slice(weights)?)
}

/// Queues one pass on `stream`. `weights` is what [`upload_weights`] gave.
pub fn launch_pass(
    module: &Module,
    stream: &Stream,
    variant: Variant,
    along: Along,
    weights: &DeviceBuffer<f32>,
    input: &Plane<Float4>,
    output: &mut Plane<Float4>,
) -> Result<()> {
    let ((width, height), radius) = (input.size(), weights.len() / 2);
    assert!(output.size() == input.size() && radius <= MAX_RADIUS);
    let (dx, dy) = match along {
        Along::Rows => (1, 0),
        Along::Columns => (0, 1),
    };
    let pass = Pass {
        width: width as i32,
        height: height as i32,
        pitch: input.pitch() as i32,
        radius: radius as i32,
        dx,
        dy,
    };
    let block = (TILE as u32, TILE as u32);
    let grid = (width.div_ceil(block.0), height.div_ceil(block.1));
    // SAFETY: the planes are separate and have the shape that `pass` gives. Blocks are
    // TILE × TILE, and the radius is within the limit.
    unsafe {
        match variant {
            Variant::Global => launch!(module.blur_global<<<grid, block, 0, stream>>>(
                pass, weights, input, output
            )),
            Variant::Constant => launch!(module.blur_constant<<<grid, block, 0, stream>>>(
                pass, input, output
            )),
            Variant::Tile => launch!(module.blur_tile<<<grid, block, 0, stream>>>(
                pass, input, output
            )),
            Variant::Texture => launch!(module.blur_texture<<<grid, block, 0, stream>>>(
                pass, input.texture_2d(Filter::Linear)?, output
            )),
        }
    }
}

/// The offset and weight of one filtered sample for each two `weights`. The last has no partner.
fn paired(weights: &[f32]) -> Vec<[f32; 2]> {
    let radius = (weights.len() / 2) as f32;
    let sample = |(n, pair): (usize, &[f32])| {
        let weight: f32 = pair.iter().sum();
        // Rounded as the hardware would, it stays exact when a large coordinate is added to it.
        let fraction = ((1.0 - pair[0] / weight) * FILTER_STEPS).round() / FILTER_STEPS;
        [2.0 * n as f32 - radius + fraction, weight]
    };
    weights.chunks(2).enumerate().map(sample).collect()
}

fn padded<T: Copy + Default, const LEN: usize>(values: &[T]) -> [T; LEN] {
    array::from_fn(|i| values.get(i).copied().unwrap_or_default())
}
