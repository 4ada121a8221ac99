//! Runs [`lessons::dot`](crate::lessons::dot).

use clap::Args;
use course_cpu::dot::{in_f32, in_f64, mixed_sizes};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::dot::BLOCK;

use crate::lessons::dot::{Sums, Variant, blocks_to_fill_the_device, dot, launch_dot};
use crate::poison::poison;
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Size, parse, variants, verify};

const PTX: &str = include_str!("../../../kernels/ptx/dot.ptx");

#[derive(Args)]
pub struct Dot {
    /// How many blocks of 256 threads share the terms [default: enough to fill the device]
    #[arg(long, value_parser = parse::count(1..=1 << 15))]
    blocks: Option<usize>,
}

variants!(Variant {
    Cache as "cache": "Each block reduces a shared cache, and the host adds the partial sums",
    Tuned as "tuned": "Batches of 16-byte loads, warp shuffles, and the last block adds the partial sums",
});

impl Lesson for Dot {
    const NAME: &str = "dot";
    const QUESTION: &str = "When the order of additions changes a sum, which sum is right?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    const EXAMPLE: Option<&str> = Some("--size 1e6 --blocks 32");
    const MAY_BE_SAMPLED: bool = true;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = 2 * n * size_of::<f32>();
        lab.require_memory(bytes)?;

        let (a, b) = (mixed_sizes(n, 1), mixed_sizes(n, 2));
        let expected = lab.reference(|| in_f64(&a, &b));
        let plain_loop = in_f32(&a, &b);
        let error = |sum: f32| (f64::from(sum) - expected).abs() / expected;

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        for variant in lab.variants() {
            let blocks = self.blocks.unwrap_or(blocks_to_fill_the_device(variant)?);
            let sum = dot(&module, &stream, variant, blocks, &a, &b)?;
            let upload = DeviceBuffer::from_slice;
            let time = lab.time_again_in_place(
                &stream,
                || Ok((upload(&a)?, upload(&b)?, Sums::new(blocks)?)),
                |(_, _, sums)| Ok(poison(&mut sums.partials)?),
                |(a, b, sums)| launch_dot(&module, &stream, variant, a, b, sums),
            )?;
            lab.record(variant, time, check(sum, expected, n, blocks))
                .bytes(bytes)
                .column("blocks", blocks)
                .column("error", format!("{:.1e}", error(sum)))
                .column("allowed", format!("{:.1e}", tolerance(n, blocks)))
                .real_answer(sum);
        }

        lab.remark(format!(
            "Errors are relative to the sum in f64, {expected:.9e}. What is allowed is a bound \
             on what rounding can cost with that many blocks; try another --blocks. For comparison, \
             one plain f32 loop on the CPU has an error of {:.1e}: the longer it runs, the more of \
             each small term is rounded away.",
            error(plain_loop)
        ));
        Ok(())
    }
}

/// The relative error allowed: 2⁻²⁴ for each rounding that a term can meet on its way to the total.
///
/// Those are the additions in its thread's loop, those in the loop over the partial sums, and fewer
/// than 32 for the product and the trees. The terms are positive, so this bounds the whole sum.
fn tolerance(n: usize, blocks: usize) -> f64 {
    let roundings = n.div_ceil(blocks * BLOCK) + blocks.div_ceil(BLOCK) + 32;
    roundings as f64 * f64::from(f32::EPSILON) / 2.0
}

fn check(sum: f32, expected: f64, n: usize, blocks: usize) -> Verdict {
    let tolerance = Tolerance {
        relative: tolerance(n, blocks),
        absolute: 0.0,
    };
    verify::close(&[sum], &[expected], tolerance)
}

#[cfg(test)]
mod tests {
    use super::{BLOCK, check, in_f64, mixed_sizes};
    use crate::lessons::dot::add_partials;

    #[test]
    fn the_tolerance_admits_rounding_but_no_dropped_block_and_no_nan() {
        const TERMS: usize = 131_072;
        let (a, b) = (mixed_sizes(TERMS, 1), mixed_sizes(TERMS, 2));
        let expected = in_f64(&a, &b);
        for blocks in [256, 512] {
            let passes =
                |sums: &[f32]| check(add_partials(sums), expected, TERMS, blocks).is_right();
            let mut partials = vec![0.0; blocks];
            for i in 0..TERMS {
                partials[i / BLOCK % blocks] += a[i] * b[i];
            }
            assert!(passes(&partials));
            for block in 0..blocks {
                for fault in [0.0, f32::NAN] {
                    let mut faulty = partials.clone();
                    faulty[block] = fault;
                    assert!(!passes(&faulty), "{fault} from block {block} of {blocks}");
                }
            }
        }
    }
}
