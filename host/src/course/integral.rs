//! What do the copies cost?

use std::f64::consts::PI;

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{CopyDestination, Module, Stream, StreamFlags};
use kernels::integral::{BLOCK, midpoint};
use launch::launch;

use crate::poison::poisoned;
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Size, Time, format, verify};

const PTX: &str = include_str!("../../../kernels/ptx/integral.ptx");

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 10;
/// Sums in different orders differ in their last bits. Even at the largest size, one strip is thirty
/// times this share of the area, so a missing one fails.
const TOLERANCE: Tolerance = Tolerance {
    relative: 1e-11,
    absolute: 0.0,
};
/// The answer is given to eight decimals, which no order of addition disturbs.
const ANSWER_SCALE: f64 = 1e8;

#[derive(Args)]
pub struct Integral {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Upload every x, download every height, and sum on the host
    Upload,
    /// Make each x on the device
    Generate,
    /// Sum on the device too, and download one number
    Reduce,
}

/// What a variant found, and what it spent.
struct Attempt {
    sum: f64,
    kernel: Time,
    copies: Time,
    host_loops: Time,
    values_copied: usize,
}

impl Lesson for Integral {
    const NAME: &str = "integral";
    const QUESTION: &str = "What do the copies cost?";
    const SIZE: Size = Size::Elements {
        gpu: 10_000_000,
        sim: 10_000_000,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let steps = lab.size() as u32;
        lab.require_memory(2 * steps as usize * size_of::<f64>())?;
        let expected = lab.reference(|| area_on_cpu(steps));

        let strips = Strips {
            steps,
            width: 1.0 / f64::from(steps),
            module: Module::from_ptx(PTX, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
        };

        for variant in lab.variants() {
            let attempt = match variant {
                Variant::Upload => strips.upload(lab)?,
                Variant::Generate => strips.generate(lab)?,
                Variant::Reduce => strips.reduce(lab)?,
            };
            let area = attempt.sum * strips.width;
            let copied = format::bytes(attempt.values_copied * size_of::<f64>());
            lab.record(variant, attempt.kernel, check(area, expected))
                .column("copied", copied)
                .gpu_column("copies", attempt.copies)
                .gpu_column(
                    "in all",
                    attempt.kernel + attempt.copies + attempt.host_loops,
                )
                .real_answer((area * ANSWER_SCALE).round() / ANSWER_SCALE);
        }

        lab.remark(format!(
            "The area is π = {PI:.8}, and the size is the number of strips. Try --size 10, then \
             100: ten times the strips give two more digits."
        ));
        lab.remark_on_times(
            "The time is the kernel's; `in all` adds the copies and the host's loops. The kernels \
             do the same arithmetic. What costs is each value that the host must make, copy or \
             add. Make data where it is used, and shrink it before it comes back.",
            "docs/course/2-grids.md",
        );
        Ok(())
    }
}

/// The problem, with one method for each variant.
struct Strips {
    steps: u32,
    width: f64,
    module: Module,
    stream: Stream,
}

impl Strips {
    fn upload(&self, lab: &mut Lab<Variant>) -> Result<Attempt> {
        let Self { module, stream, .. } = self;
        let (n, grid) = (self.steps as usize, self.steps.div_ceil(BLOCK));
        let (mut xs, heights) = (poisoned::<f64>(n)?, poisoned::<f64>(n)?);
        let mut on_host = vec![0.0; n];

        let making = lab.time_on_host(|| {
            for (i, x) in on_host.iter_mut().enumerate() {
                *x = midpoint(i as u32, self.width);
            }
            Ok(())
        })?;
        let upload = lab.time_on_host(|| Ok(xs.copy_from(&on_host)?))?;
        // SAFETY: the launch is one-dimensional, over separate allocations of `n` values.
        let kernel = lab.time(stream, || unsafe {
            launch!(module.integral_upload<<<grid, BLOCK, 0, stream>>>(
                xs.as_device_ptr(), xs.len(), heights.as_device_ptr(),
            ))
        })?;
        let download = lab.time_on_host(|| Ok(heights.copy_to(&mut on_host)?))?;
        let (sum, summing) = sum_on_host(lab, &on_host)?;

        Ok(Attempt {
            sum,
            kernel,
            copies: upload + download,
            host_loops: making + summing,
            values_copied: 2 * n,
        })
    }

    fn generate(&self, lab: &mut Lab<Variant>) -> Result<Attempt> {
        let Self { module, stream, .. } = self;
        let (n, grid) = (self.steps as usize, self.steps.div_ceil(BLOCK));
        let heights = poisoned::<f64>(n)?;
        let mut on_host = vec![0.0; n];

        // SAFETY: the launch is one-dimensional, and `heights` holds a value for each step.
        let kernel = lab.time(stream, || unsafe {
            launch!(module.integral_generate<<<grid, BLOCK, 0, stream>>>(
                self.steps, self.width, heights.as_device_ptr(),
            ))
        })?;
        let download = lab.time_on_host(|| Ok(heights.copy_to(&mut on_host)?))?;
        let (sum, summing) = sum_on_host(lab, &on_host)?;

        Ok(Attempt {
            sum,
            kernel,
            copies: download,
            host_loops: summing,
            values_copied: n,
        })
    }

    fn reduce(&self, lab: &mut Lab<Variant>) -> Result<Attempt> {
        let Self { module, stream, .. } = self;
        let multiprocessors =
            CurrentContext::get_device()?.get_attribute(DeviceAttribute::MultiprocessorCount)?;
        let grid = multiprocessors as u32 * BLOCKS_PER_MULTIPROCESSOR;
        let mut total = poisoned::<f64>(1)?;
        let mut on_host = [0.0];

        let kernel = lab.time_in_place(
            stream,
            &mut total,
            |total| Ok(total.set_zero()?),
            // SAFETY: the blocks are rows of `BLOCK` threads, and `total` has just been zeroed.
            |total| unsafe {
                launch!(module.integral_reduce<<<grid, BLOCK, 0, stream>>>(
                    self.steps, self.width, total.as_device_ptr(),
                ))
            },
        )?;
        let download = lab.time_on_host(|| Ok(total.copy_to(&mut on_host)?))?;

        Ok(Attempt {
            sum: on_host[0],
            kernel,
            copies: download,
            host_loops: Time::default(),
            values_copied: 1,
        })
    }
}

/// Sums in batches, which gathers less rounding error than one running total.
fn sum_on_host(lab: &Lab<Variant>, heights: &[f64]) -> Result<(f64, Time)> {
    let mut sum = 0.0;
    let time = lab.time_on_host(|| {
        let batches = heights.chunks(4096);
        sum = batches.map(|batch| batch.iter().sum::<f64>()).sum();
        Ok(())
    })?;
    Ok((sum, time))
}

fn area_on_cpu(steps: u32) -> f64 {
    let width = 1.0 / f64::from(steps);
    let height = |i| 4.0 / (1.0 + ((f64::from(i) + 0.5) * width).powi(2));
    let batch = |first: u32| (first..steps.min(first + 4096)).map(height).sum::<f64>();
    (0..steps).step_by(4096).map(batch).sum::<f64>() * width
}

fn check(area: f64, expected: f64) -> Verdict {
    verify::close(&[area], &[expected], TOLERANCE)
}

#[cfg(test)]
mod tests {
    use super::{PI, area_on_cpu, check};

    #[test]
    fn the_rule_notices_one_missing_strip_at_the_largest_size() {
        let smallest_strip = 2.0 / f64::from(i32::MAX);
        assert!(check(area_on_cpu(1_000_000), PI).is_right());
        assert!(!check(PI - smallest_strip, PI).is_right());
        assert!(!check(f64::NAN, PI).is_right());
    }
}
