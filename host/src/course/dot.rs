//! When the order of additions changes a sum, which sum is right?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::dot::BLOCK;
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Size, cores, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/dot.ptx");

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;
/// The tuned kernel's threads hold more registers, so fewer fill it.
const TUNED_BLOCKS_PER_MULTIPROCESSOR: usize = 4;

#[derive(Args)]
pub struct Dot {
    /// How many blocks of 256 threads share the terms [default: enough to fill the device]
    #[arg(long, value_parser = parse::count(1..=1 << 15))]
    blocks: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Each block reduces a shared cache, and the host adds the partial sums
    Cache,
    /// Batches of 16-byte loads, warp shuffles, and the last block adds the partial sums
    Tuned,
}

impl Lesson for Dot {
    const NAME: &str = "dot";
    const QUESTION: &str = "When the order of additions changes a sum, which sum is right?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    const EXAMPLE: Option<&str> = Some("--size 1e6 --blocks 32");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = 2 * n * size_of::<f32>();
        lab.require_memory(bytes)?;

        let (a, b) = (mixed_sizes(n, 1), mixed_sizes(n, 2));
        let expected = lab.reference(|| dot_on_cpu(&a, &b));
        let plain_loop: f32 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
        let error = |sum: f32| (f64::from(sum) - expected).abs() / expected;

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let multiprocessors = CurrentContext::get_device()?
            .get_attribute(DeviceAttribute::MultiprocessorCount)?
            as usize;

        let (a, b) = (DeviceBuffer::from_slice(&a)?, DeviceBuffer::from_slice(&b)?);
        let total = poisoned::<f32>(1)?;
        let tickets = DeviceBuffer::<u32>::zeroed(1)?;
        let reset = |partials: &mut DeviceBuffer<f32>| Ok(poison(partials)?);

        for variant in lab.variants() {
            let full_grid = match variant {
                Variant::Cache => multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
                Variant::Tuned => multiprocessors * TUNED_BLOCKS_PER_MULTIPROCESSOR,
            };
            let blocks = self.blocks.unwrap_or(full_grid);
            let (grid, block) = (blocks as u32, BLOCK as u32);
            let mut partials = poisoned::<f32>(blocks)?;

            let (time, sum) = match variant {
                Variant::Cache => {
                    let kernel = module.get_function("dot_cache")?;
                    // SAFETY: `partials` is separate, with a value for each block of `BLOCK`.
                    let time =
                        lab.time_in_place(&stream, &mut partials, reset, |partials| unsafe {
                            launch!(kernel<<<grid, block, 0, stream>>>(
                                a.as_device_ptr(), a.len(), b.as_device_ptr(), b.len(),
                                partials.as_device_ptr(),
                            ))
                        })?;
                    (time, add_partials(&partials.as_host_vec()?))
                }
                Variant::Tuned => {
                    let kernel = module.get_function("dot_tuned")?;
                    // SAFETY: all are separate allocations of the lengths that the kernel asks for.
                    // The counter starts at 0, and each launch leaves it so.
                    let time = lab.time_in_place(&stream, &mut partials, reset, |partials| unsafe {
                        launch!(kernel<<<grid, block, 0, stream>>>(
                            a.as_device_ptr(), a.len(), b.as_device_ptr(), b.len(),
                            partials.as_device_ptr(), tickets.as_device_ptr(), total.as_device_ptr(),
                        ))
                    })?;
                    (time, total.as_host_vec()?[0])
                }
            };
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

/// Values from 2⁻¹⁰ to 2¹⁰, so that the order of addition matters. All are positive: nothing
/// cancels, and a missing term always shows in the same direction.
fn mixed_sizes(count: usize, seed: u32) -> Vec<f32> {
    let exponents = input::floats(count, seed);
    cores::tabulate(count, |i| (10.0 * exponents[i]).exp2())
}

fn dot_on_cpu(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b)| f64::from(a) * f64::from(b);
    a.iter().zip(b).map(product).sum()
}

fn add_partials(partials: &[f32]) -> f32 {
    partials.iter().copied().map(f64::from).sum::<f64>() as f32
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
    use super::{BLOCK, add_partials, check, dot_on_cpu, mixed_sizes};

    #[test]
    fn the_tolerance_admits_rounding_but_no_dropped_block_and_no_nan() {
        const TERMS: usize = 131_072;
        let (a, b) = (mixed_sizes(TERMS, 1), mixed_sizes(TERMS, 2));
        let expected = dot_on_cpu(&a, &b);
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
