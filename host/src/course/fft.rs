//! Runs [`lessons::fft`](crate::lessons::fft).

use bytemuck::cast_slice;
use clap::Args;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::fft::WIDEST;
use kernels::fft::complex::Complex;
use kernels::fft::registers::KEPT;

use crate::lessons::fft::{Variant, launch_transform, transform, twiddles};
use crate::poison::poisoned;
use crate::verify::{Tolerance, Verdict};
use crate::{Counter, Error, Lab, Lesson, Result, Size, format, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/fft.ptx");

#[derive(Args)]
pub struct Fft {
    /// How many points a row has: a power of two
    #[arg(long, default_value = "4096", value_parser = power_of_two)]
    width: usize,
}

variants!(Variant {
    Stages as "stages": "A launch for each stage of butterflies",
    Shared as "shared": "A block keeps its row in shared memory, with a barrier between stages",
    Registers as "registers": "A thread takes 16 points through four stages at a time, in registers",
});

impl Lesson for Fft {
    const NAME: &str = "fft";
    const QUESTION: &str =
        "How few trips to memory does a transform need, when every output depends on every input?";
    const SIZE: Size = Size::Count {
        of: "rows",
        gpu: 1 << 13,
        sim: 16,
    };
    const EXAMPLE: Option<&str> = Some("--size 100 --width 256");
    const COUNTERS: &[Counter] = &[Counter::BankConflicts];
    const MAY_BE_SAMPLED: bool = true;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let (width, points) = (self.width, lab.size() * self.width);
        if points >= 1 << 31 {
            let cause =
                "the rows must have fewer than 2^31 points in all: try a smaller --size or --width";
            return Err(Error::Input(cause.to_owned()));
        }
        let bytes = 2 * points * size_of::<Complex>();
        lab.require_memory_or(bytes, "a smaller --size or --width")?;
        let input = course_cpu::fft::points(points);
        let expected = lab.costly_reference(|| course_cpu::fft::transform(&input, width));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            if variant != Variant::Stages && width > WIDEST {
                let widest = format::count(WIDEST);
                lab.skip(
                    variant,
                    format!("a block keeps at most {widest} points in its shared memory"),
                );
                continue;
            }
            let output = transform(&module, &stream, variant, &input, width)?;
            let upload = DeviceBuffer::from_slice;
            let time = lab.time_again(
                &stream,
                || {
                    Ok((
                        upload(&input)?,
                        upload(&twiddles(width))?,
                        poisoned(points)?,
                    ))
                },
                |(input, twiddles, output)| {
                    launch_transform(&module, &stream, variant, input, twiddles, output)
                },
            )?;
            let trips = if variant == Variant::Stages {
                1 + width.ilog2()
            } else {
                1
            };
            lab.record(variant, time, check(&output, &expected, width))
                .bytes(bytes)
                .column("trips to memory", trips);
        }

        lab.remark(format!(
            "Each row has {} complex points, and takes {} stages. A trip reads the row from global \
             memory and writes it back, as a copy does.",
            format::count(width),
            width.ilog2()
        ));
        lab.remark_on_times(
            "The rate counts one trip, however many a variant makes. Shared memory takes away the \
             other trips, and is then the limit itself. Registers take away most of its traffic in turn.",
            "docs/course/7-irregular-work/fft.md",
        );
        Ok(())
    }
}

fn power_of_two(text: &str) -> std::result::Result<usize, String> {
    let width = parse::count(KEPT..=1 << 20)(text)?;
    let next = width.next_power_of_two();
    match next == width {
        true => Ok(width),
        false => Err(format!(
            "expected a power of two, such as {} or {next}",
            next / 2
        )),
    }
}

/// The rule: a part's usual size is below √width, and it may be off by 2ε of that for each stage.
fn check(output: &[Complex], expected: &[Complex], width: usize) -> Verdict {
    let rounding = f64::from(f32::EPSILON) * (width as f64).sqrt();
    let tolerance = Tolerance {
        relative: 0.0,
        absolute: 2.0 * rounding * f64::from(width.ilog2()),
    };
    verify::close_by_row(cast_slice(output), cast_slice(expected), 2 * width, &|_| {
        tolerance
    })
}
