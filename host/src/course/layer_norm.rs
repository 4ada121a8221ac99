//! Runs [`lessons::layer_norm`](crate::lessons::layer_norm).

use clap::Args;
use course_cpu::layer_norm::{activations, tolerances};
use cust::prelude::{Module, Stream, StreamFlags};
use kernels::layer_norm::Statistics;
use kernels::rows::WIDEST;

use crate::lessons::layer_norm::{Buffers, Variant, launch_normalise, normalise};
use crate::verify::Tolerance;
use crate::{Lab, Lesson, Result, Size, format, input, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/layer_norm.ptx");

#[derive(Args)]
pub struct LayerNorm {
    /// How many values a row has
    #[arg(long, default_value = "4096", value_parser = parse::count(1..=1 << 18))]
    width: usize,
}

variants!(Variant {
    TwoPasses as "two-passes": "A pass for the mean and one for the variance; a second launch normalises",
    OnePass as "one-pass": "Welford's update finds both in one pass",
    Fused as "fused": "One launch, which normalises the row while it is in the cache",
    Wide as "wide": "The row is read once, 16 bytes at a time, and kept in registers",
});

impl Lesson for LayerNorm {
    const NAME: &str = "layer-norm";
    const QUESTION: &str = "How can a mean and a variance be found quickly, and still be accurate?";
    const SIZE: Size = Size::Count {
        of: "rows",
        gpu: 1 << 14,
        sim: 64,
    };
    const EXAMPLE: Option<&str> = Some("--size 100 --width 768");
    const MAY_BE_SAMPLED: bool = true;
    const GRID_GROWS: bool = true;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let (rows, width) = (lab.size(), self.width);
        let bytes = 2 * rows * width * size_of::<f32>();
        let for_each_row = size_of::<Statistics>() + size_of::<Tolerance>();
        lab.require_memory_or(bytes + rows * for_each_row, "a smaller --size or --width")?;

        let input = activations(rows, width);
        let (weights, biases) = (input::floats(width, 2), input::floats(width, 3));
        let expected =
            lab.costly_reference(|| course_cpu::layer_norm::normalise(&input, &weights, &biases));
        let tolerances = tolerances(&input, width);

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            if variant == Variant::Wide && width > WIDEST {
                let widest = format::count(WIDEST);
                lab.skip(
                    variant,
                    format!("a block keeps at most {widest} values in its registers"),
                );
                continue;
            }
            let output = normalise(&module, &stream, variant, &input, &weights, &biases)?;
            let time = lab.time_again(
                &stream,
                || Buffers::new(&input, &weights, &biases),
                |buffers| launch_normalise(&module, &stream, variant, buffers),
            )?;
            let verdict = verify::close_by_row(&output, &expected, width, &|row| tolerances[row]);
            let (launches, reads) = match variant {
                Variant::TwoPasses => (2, 3),
                Variant::OnePass => (2, 2),
                Variant::Fused => (1, 2),
                Variant::Wide => (1, 1),
            };
            lab.record(variant, time, verdict)
                .bytes(bytes)
                .column("launches", launches)
                .column("reads of a row", reads);
        }

        lab.remark(format!(
            "Each row has {} values. In some they lie within 1 of 10,000, where the mean of the \
             squares less the square of the mean would leave nothing but rounding. No variant \
             uses that formula.",
            format::count(width)
        ));
        lab.remark_on_times(
            "The rate counts one read and one write of each value, however many a variant makes. \
             A second pass in the same kernel finds the row in the cache. A second launch does \
             not, so fusing saves a trip to memory.",
            "docs/course/6-language-models/layer-norm.md",
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use course_cpu::layer_norm::{activations, normalise, tolerances};
    use kernels::layer_norm::EPSILON;

    use crate::{input, verify};

    const WIDTH: usize = 4096;

    fn mean_of(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
        let of_run = |run: &[f32]| run.iter().map(|&value| term(value)).sum::<f32>();
        row.chunks(64).map(of_run).sum::<f32>() / WIDTH as f32
    }

    #[test]
    fn the_reference_scales_and_shifts_each_column() {
        assert_eq!(
            normalise(&[1e3, 3e3], &[2.0, 3.0], &[10.0, 20.0]),
            [8.0, 23.0]
        );
    }

    #[test]
    fn the_rule_and_the_rows_catch_the_usual_mistakes() {
        let x = activations(6, WIDTH);
        let (weights, biases) = (input::floats(WIDTH, 2), input::floats(WIDTH, 3));
        let (expected, tolerances) = (normalise(&x, &weights, &biases), tolerances(&x, WIDTH));
        let passes = |variance_of: fn(&[f32], f32) -> f32| {
            let of_row = |row: &[f32]| -> Vec<f32> {
                let mean = mean_of(row, |value| value);
                let deviation = (variance_of(row, mean).max(0.0) + EPSILON).sqrt();
                let output = |i: usize| (row[i] - mean) / deviation * weights[i] + biases[i];
                (0..WIDTH).map(output).collect()
            };
            let output: Vec<f32> = x.chunks(WIDTH).flat_map(of_row).collect();
            verify::close_by_row(&output, &expected, WIDTH, &|row| tolerances[row]).is_right()
        };
        fn variance(row: &[f32], mean: f32) -> f32 {
            mean_of(row, |value| (value - mean).powi(2))
        }
        assert!(passes(variance));
        assert!(!passes(|row, mean| variance(&row[1..], mean)));
        assert!(!passes(|row, mean| variance(row, mean) - EPSILON));
        assert!(!passes(
            |row, mean| mean_of(row, |value| value * value) - mean * mean
        ));
    }
}
