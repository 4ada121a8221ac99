//! Which memory suits each part of a convolution?

use std::array;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use cuda_ext::Float4;
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::blur::{MAX_RADIUS, Pass, TILE};
use launch::launch;

use crate::pictures::photo::{Photo, PhotoFile};
use crate::pictures::sunset::sunset;
use crate::texture::{Filter, Plane};
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Shape, Size, Time, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/blur.ptx");

/// Along the rows, then down the columns.
const DIRECTIONS: [(i32, i32); 2] = [(1, 0), (0, 1)];
/// Each of two passes reads a pixel and writes one.
const BYTES_PER_PIXEL: usize = 4 * size_of::<Float4>();
/// A texture tells this many positions apart between one pixel and the next.
const FILTER_STEPS: f32 = 256.0;

#[derive(Args)]
pub struct Blur {
    /// A PNG or JPEG file to blur, at its own size, in place of the built-in picture
    #[arg(long, value_name = "FILE", conflicts_with = "size")]
    input: Option<PathBuf>,
    /// How many pixels the blur reaches on either side
    #[arg(long, default_value = "12", value_parser = parse::count(0..=MAX_RADIUS))]
    radius: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Weights and pixels in global memory
    Global,
    /// Weights in constant memory
    Constant,
    /// Pixels in a shared tile, with its halo
    Tile,
    /// Pixels in a filtered texture, two to a read
    Texture,
}

impl Lesson for Blur {
    const NAME: &str = "blur";
    const QUESTION: &str = "Which memory suits each part of a convolution?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::new(3840, 2160),
        sim: Shape::new(480, 270),
    };
    const OUTPUT: Option<&str> = Some("blur.png");
    const EXAMPLE: Option<&str> = Some("--input photo.jpg --radius 5 --output soft.png");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let Photo { shape, values } = self.photo(lab)?;
        let weights = gaussian(self.radius);
        let expected = lab.reference(|| blur_on_cpu(shape, &values, &weights));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let block = (TILE as u32, TILE as u32);
        let grid = (
            shape.width.div_ceil(block.0),
            shape.height.div_ceil(block.1),
        );

        // Copy in. Constant memory is found by name, and filled whole.
        let original = Plane::<Float4>::upload(&values, shape)?;
        let weights_device = DeviceBuffer::from_slice(&weights)?;
        let all_weights: [f32; 2 * MAX_RADIUS + 1] = padded(&weights);
        let all_samples: [[f32; 2]; MAX_RADIUS + 1] = padded(&paired(&weights));
        module
            .get_global(c"BLUR_WEIGHTS")?
            .copy_from(&all_weights)?;
        module
            .get_global(c"BLUR_SAMPLES")?
            .copy_from(&all_samples)?;

        let mut picture = values;
        for variant in lab.variants() {
            // Allocate. The first pass writes `halfway`, and the second reads it.
            let (halfway, blurred) = (Plane::poisoned(shape)?, Plane::poisoned(shape)?);
            let planes = [&original, &halfway, &blurred];

            // Launch.
            let mut time = Time::default();
            for n in lab.steps(DIRECTIONS.len()) {
                let pass = Pass {
                    width: shape.width as i32,
                    height: shape.height as i32,
                    pitch: Plane::<Float4>::pitch(shape) as i32,
                    radius: self.radius as i32,
                    dx: DIRECTIONS[n].0,
                    dy: DIRECTIONS[n].1,
                };
                let (input, len) = (planes[n].as_device_ptr(), planes[n].len());
                let texture = planes[n].texture_2d(Filter::Linear)?;
                let output = planes[n + 1].as_device_ptr();
                // SAFETY: the planes are distinct, and have the shape that `pass` gives. Blocks
                // are TILE × TILE, and the radius was limited when it was parsed.
                let blur = || unsafe {
                    match variant {
                        Variant::Global => launch!(module.blur_global<<<grid, block, 0, stream>>>(
                            pass, weights_device.as_device_ptr(), weights.len(), input, len, output
                        )),
                        Variant::Constant => {
                            launch!(module.blur_constant<<<grid, block, 0, stream>>>(
                                pass, input, len, output
                            ))
                        }
                        Variant::Tile => launch!(module.blur_tile<<<grid, block, 0, stream>>>(
                            pass, input, len, output
                        )),
                        Variant::Texture => {
                            launch!(module.blur_texture<<<grid, block, 0, stream>>>(
                                pass, texture.handle(), output
                            ))
                        }
                    }
                };
                time = time + lab.time(&stream, blur)?;
            }

            // Copy back, and verify.
            picture = blurred.download()?;
            lab.record(variant, time, check(variant, &picture, &expected))
                .bytes(shape.area() * BYTES_PER_PIXEL)
                .column(
                    "largest error",
                    format!("{:.1e}", largest_error(&picture, &expected)),
                );
        }

        lab.remark(
            "Times are for both passes. Errors are on a scale of 0 to 1, where one level of an \
             8-bit picture is 3.9e-3. The texture's is the largest, because its filter keeps only \
             8 bits of a position between pixels.",
        );
        lab.remark_on_times(
            "Plain loads are cached too, so moving the weights changes little. The tile pays once \
             the radius is large: try --radius 2. Expect the texture to lose although it reads \
             half as often, because filtering four f32 channels is slow.",
            "docs/course/4-memory.md",
        );
        lab.save(|| {
            Photo {
                shape,
                values: picture,
            }
            .into_png()
        })
    }
}

impl Blur {
    fn photo(&self, lab: &mut Lab<Variant>) -> Result<Photo> {
        let device_bytes = |shape| 3 * Plane::<Float4>::bytes(shape);
        let Some(path) = &self.input else {
            let shape = lab.shape();
            lab.require_memory(device_bytes(shape))?;
            return Ok(sunset(shape));
        };
        let photo =
            PhotoFile::open(path)?.decode(|shape| lab.require_memory(device_bytes(shape)))?;
        lab.remark(format!("{} is {} pixels.", path.display(), photo.shape));
        Ok(photo)
    }
}

/// The 2 × `radius` + 1 weights of a bell curve. They add up to 1, so brightness is kept.
fn gaussian(radius: usize) -> Vec<f32> {
    let deviation = (radius as f32 + 0.5) / 2.5;
    let bell = |i: usize| (-0.5 * (i.abs_diff(radius) as f32 / deviation).powi(2)).exp();
    let total: f32 = (0..=2 * radius).map(bell).sum();
    (0..=2 * radius).map(|i| bell(i) / total).collect()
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

fn blur_on_cpu(shape: Shape, values: &[f32], weights: &[f32]) -> Vec<f32> {
    let (width, height) = (shape.width as usize, shape.height as usize);
    let (radius, row_length) = (weights.len() / 2, 4 * width);
    let add_scaled = |sums: &mut [f32], terms: &[f32], weight: f32| {
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum += weight * term;
        }
    };

    let mut halfway = vec![0.0; values.len()];
    for (sums, row) in halfway
        .chunks_mut(row_length)
        .zip(values.chunks(row_length))
    {
        let (first, last) = (&row[..4], &row[row_length - 4..]);
        let extended = [&first.repeat(radius), row, &last.repeat(radius)].concat();
        for (i, &weight) in weights.iter().enumerate() {
            add_scaled(sums, &extended[4 * i..], weight);
        }
    }
    let mut blurred = vec![0.0; values.len()];
    for (y, sums) in blurred.chunks_mut(row_length).enumerate() {
        for (i, &weight) in weights.iter().enumerate() {
            let row = (y + i).saturating_sub(radius).min(height - 1);
            add_scaled(sums, &halfway[row * row_length..], weight);
        }
    }
    blurred
}

/// The rule: every channel of every pixel is the CPU's, but for rounding.
///
/// A texture's sample can also be misplaced by half of one of its steps, in each of two passes.
fn check(variant: Variant, values: &[f32], expected: &[f32]) -> Verdict {
    const ROUNDING: f64 = 1e-5;
    let absolute = match variant {
        Variant::Texture => ROUNDING + 1.0 / f64::from(FILTER_STEPS),
        _ => ROUNDING,
    };
    verify::close(
        values,
        expected,
        Tolerance {
            relative: 0.0,
            absolute,
        },
    )
}

fn largest_error(values: &[f32], expected: &[f32]) -> f32 {
    let errors = values.iter().zip(expected).map(|(a, b)| (a - b).abs());
    errors.max_by(f32::total_cmp).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Shape, Variant, blur_on_cpu, check, gaussian, sunset};

    #[test]
    fn a_point_of_light_spreads_into_the_weights() {
        let mut point = [0.0; 4 * 9];
        point[4 * 4] = 16.0;
        let blurred = blur_on_cpu(Shape::square(3), &point, &[0.25, 0.5, 0.25]);
        let reds: Vec<f32> = blurred.into_iter().step_by(4).collect();
        assert_eq!(reds, [1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0]);
    }

    #[test]
    fn even_the_looser_rule_fails_a_wrong_radius_a_shift_and_nan() {
        let shape = Shape::new(160, 90);
        let blur = |weights: &[f32]| blur_on_cpu(shape, &sunset(shape).values, weights);
        let expected = blur(&gaussian(12));
        let passes = |values: &[f32]| check(Variant::Texture, values, &expected).is_right();
        assert!(passes(&expected));
        assert!(!passes(&blur(&gaussian(11))));
        assert!(!passes(&blur(&[gaussian(12), vec![0.0; 2]].concat())));
        let mut spoilt = expected.clone();
        spoilt[77] = f32::NAN;
        assert!(!passes(&spoilt));
    }
}
