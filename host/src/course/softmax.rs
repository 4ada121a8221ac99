//! Runs [`lessons::softmax`](crate::lessons::softmax).

use clap::Args;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::rows::{KEPT, WIDEST};
use kernels::softmax::{BLOCK, LANES};

use crate::lessons::softmax::{Variant, launch_softmax, softmax};
use crate::poison::poisoned;
use crate::verify::{Tolerance, Verdict};
use crate::{Counter, Lab, Lesson, Result, Size, format, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/softmax.ptx");

#[derive(Args)]
pub struct Softmax {
    /// How many logits a row has
    #[arg(long, default_value = "4096", value_parser = parse::count(1..=1 << 18))]
    width: usize,
}

variants!(Variant {
    Thread as "thread": "A thread for each row finds the maximum, then the sum, then the quotients",
    Warp as "warp": "A warp for each row, so that accesses coalesce",
    Block as "block": "A block for each row, so that the row stays in the cache",
    Online as "online": "One pass finds both the maximum and the sum",
    Registers as "registers": "The row is read once, 16 bytes at a time, and kept in registers",
});

impl Lesson for Softmax {
    const NAME: &str = "softmax";
    const QUESTION: &str =
        "How few times can a row be read, when every result depends on all of it?";
    const SIZE: Size = Size::Count {
        of: "rows",
        gpu: 1 << 14,
        sim: 64,
    };
    const EXAMPLE: Option<&str> = Some("--size 8 --width 50257");
    const COUNTERS: &[Counter] = &[Counter::ExcessSectors];
    const MAY_BE_SAMPLED: bool = true;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let (rows, width) = (lab.size(), self.width);
        let bytes = 2 * rows * width * size_of::<f32>();
        lab.require_memory_or(bytes, "a smaller --size or --width")?;

        let logits = course_cpu::softmax::logits(rows, width);
        let expected = lab.costly_reference(|| course_cpu::softmax::softmax(&logits, width));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            if variant == Variant::Registers && width > WIDEST {
                let widest = format::count(WIDEST);
                lab.skip(
                    variant,
                    format!("a block keeps at most {widest} values in its registers"),
                );
                continue;
            }
            let probabilities = softmax(&module, &stream, variant, &logits, width)?;
            let time = lab.time_again(
                &stream,
                || Ok((DeviceBuffer::from_slice(&logits)?, poisoned(logits.len())?)),
                |(from, to)| launch_softmax(&module, &stream, variant, from, to, width),
            )?;
            lab.record(
                variant,
                time,
                check(variant, &probabilities, &expected, width),
            )
            .bytes(bytes)
            .column("reads of a row", reads_of_a_row(variant));
        }

        lab.remark(format!(
            "Each row has {} logits. Some rows are ordinary, some have logits in the thousands, and \
             some are masked with −∞. The least that any softmax can do is to read each row once \
             and write it once, as a copy does.",
            format::count(width)
        ));
        lab.remark_on_times(
            "The rate counts one read and one write of each value, however many a variant makes. \
             Coalescing comes first. After it, what counts is how often the row has to come from \
             memory, and how many loads are in flight.",
            "docs/course/6-language-models/softmax.md",
        );
        Ok(())
    }
}

fn reads_of_a_row(variant: Variant) -> usize {
    match variant {
        Variant::Thread | Variant::Warp | Variant::Block => 3,
        Variant::Online => 2,
        Variant::Registers => 1,
    }
}

/// The rule: a probability may be off by a rounding for each term that one thread adds, and by 256ε
/// for the fast `exp`, whose error grows with its argument. One below `f32`'s normal range may be 0.
fn check(variant: Variant, probabilities: &[f32], expected: &[f32], width: usize) -> Verdict {
    let terms = match variant {
        Variant::Thread => width,
        Variant::Warp => width.div_ceil(LANES),
        Variant::Block | Variant::Online => width.div_ceil(BLOCK),
        Variant::Registers => KEPT,
    };
    let tolerance = Tolerance {
        relative: (terms / 2 + 256) as f64 * f64::from(f32::EPSILON),
        absolute: 2.0 * f64::from(f32::MIN_POSITIVE),
    };
    verify::close_by_row(probabilities, expected, width, &|_| tolerance)
}

#[cfg(test)]
mod tests {
    use course_cpu::softmax::{logits, softmax};

    use super::{Variant, check};

    const WIDTH: usize = 1000;

    #[test]
    fn the_reference_shares_out_one_among_the_unmasked() {
        let masked = f32::NEG_INFINITY;
        let logits = [500.0, masked, 500.0, masked, masked, masked];
        assert_eq!(softmax(&logits, 3), [0.5, 0.0, 0.5, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn the_rule_and_the_logits_catch_the_usual_mistakes() {
        let logits = logits(8, WIDTH);
        let expected = softmax(&logits, WIDTH);
        let passes = |max_of: fn(&[f32]) -> f32, terms: usize| {
            let of_row = |row: &[f32]| -> Vec<f32> {
                let max = max_of(row);
                let powers = row.iter().map(|logit| (logit - max).exp());
                let sum = powers.clone().take(terms).sum::<f32>().max(1e-30);
                powers.map(|power| power / sum).collect()
            };
            let probabilities: Vec<f32> = logits.chunks(WIDTH).flat_map(of_row).collect();
            check(Variant::Block, &probabilities, &expected, WIDTH).is_right()
        };
        fn max_from(start: f32, row: &[f32]) -> f32 {
            row.iter().copied().fold(start, f32::max)
        }
        assert!(passes(|row| max_from(f32::MIN, row), WIDTH));
        assert!(!passes(|row| max_from(f32::MIN, row), WIDTH - 1));
        assert!(!passes(|row| max_from(f32::NEG_INFINITY, row), WIDTH));
        assert!(!passes(|row| max_from(0.0, row), WIDTH));
        assert!(!passes(|_| 0.0, WIDTH));
    }
}
