//! How do thousands of threads arrive at one sum?

use bytemuck::Pod;
use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::memory::DeviceCopy;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::batches::BATCH;
use kernels::reduce::{BLOCK, LARGE_BLOCK};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Size, Time, cores, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/reduce.ptx");

/// Enough threads to fill a multiprocessor.
const THREADS_PER_MULTIPROCESSOR: usize = 2048;
/// How many values a thread of the last two variants takes at a time.
const VALUES_PER_BATCH: usize = 4 * BATCH;

#[derive(Args)]
pub struct Reduce {
    /// Threads in a block of the dynamic variant: a power of two from 32 to 1,024
    #[arg(long, default_value = "256", value_parser = block_size)]
    threads: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// A tree in shared memory, its working threads spread over every warp
    Divergent,
    /// The same tree, its working threads side by side
    Sequential,
    /// The launch sizes the shared array, so any block size works
    Dynamic,
    /// Warps add through registers, leaving one barrier
    Shuffle,
    /// Each thread sums many values before the tree
    GridStride,
    /// One launch: after a fence, the last block adds the others' sums
    LastBlock,
    /// Each thread makes a batch of 16-byte loads before it waits for any
    Batches,
    /// The same on f32s, whose sum rounds
    Tuned,
}

impl Lesson for Reduce {
    const NAME: &str = "reduce";
    const QUESTION: &str = "How do thousands of threads arrive at one sum?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    const EXAMPLE: Option<&str> = Some("--variant dynamic --threads 64");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = n * size_of::<u32>();
        // The blocks' sums come to less than a sixteenth of the values.
        lab.require_memory(bytes + bytes / 16)?;

        let job = Job {
            module: Module::from_ptx(PTX, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
        };
        let multiprocessors = CurrentContext::get_device()?
            .get_attribute(DeviceAttribute::MultiprocessorCount)?
            as usize;
        let threads = multiprocessors * THREADS_PER_MULTIPROCESSOR;
        let full_grid = n.min(threads).div_ceil(BLOCK);
        let batch_grid = n
            .div_ceil(VALUES_PER_BATCH)
            .min(threads)
            .div_ceil(LARGE_BLOCK);

        let words = input::words(n, 1);
        let expected = lab.reference(|| sum_on_cpu(&words));

        for variant in lab.variants() {
            let tree = |kernel, block| Plan {
                kernel,
                block,
                shared_bytes: 0,
                grids: shrinking_grids(n, block),
            };
            let (time, launches, total) = match variant {
                Variant::Divergent => {
                    job.in_levels(lab, &words, tree("reduce_divergent", BLOCK))?
                }
                Variant::Sequential => {
                    job.in_levels(lab, &words, tree("reduce_sequential", BLOCK))?
                }
                Variant::Dynamic => {
                    let mut plan = tree("reduce_dynamic", self.threads);
                    plan.shared_bytes = self.threads * size_of::<u32>();
                    job.in_levels(lab, &words, plan)?
                }
                Variant::Shuffle => job.in_levels(lab, &words, tree("reduce_shuffle", BLOCK))?,
                Variant::GridStride => {
                    let mut plan = tree("reduce_grid_stride", BLOCK);
                    plan.grids = vec![full_grid, 1];
                    job.in_levels(lab, &words, plan)?
                }
                Variant::LastBlock => {
                    job.at_once(lab, &words, "reduce_last_block", full_grid, BLOCK)?
                }
                Variant::Batches => {
                    job.at_once(lab, &words, "reduce_batches", batch_grid, LARGE_BLOCK)?
                }
                Variant::Tuned => {
                    let floats = fractions(&words);
                    let (time, launches, total) =
                        job.at_once(lab, &floats, "reduce_tuned", batch_grid, LARGE_BLOCK)?;
                    lab.record(variant, time, check_rounded(total, &floats, batch_grid))
                        .bytes(bytes)
                        .column("launches", launches)
                        .real_answer(total);
                    continue;
                }
            };
            lab.record(variant, time, verify::exact(&[total], &[expected]))
                .bytes(bytes)
                .column("launches", launches)
                .answer(total);
        }

        lab.remark(
            "The answer is the sum, wrapped to 32 bits; tuned sums f32s from 0 to 1 instead. Threads \
             of a block meet at a barrier. Blocks cannot, so their sums pass through global memory: \
             to another launch, or to whichever block finishes last.",
        );
        lab.remark_on_times(
            "Textbooks promise a large gain from sequential addressing; on a recent card it is \
             small. Shuffles help more, and on a long array the biggest step is to let each thread \
             sum many values alone. Finishing in one launch saves microseconds at best. What is \
             left is to keep enough loads on their way.",
            "docs/course/3-cooperation.md",
        );
        Ok(())
    }
}

/// What every variant works with. Its methods give the time, the number of launches and the sum.
struct Job {
    module: Module,
    stream: Stream,
}

/// A reduction in several launches.
struct Plan {
    kernel: &'static str,
    block: usize,
    shared_bytes: usize,
    /// The number of blocks, and so of sums, at each level.
    grids: Vec<usize>,
}

impl Job {
    fn in_levels(
        &self,
        lab: &mut Lab<Variant>,
        values: &[u32],
        plan: Plan,
    ) -> Result<(Time, usize, u32)> {
        let Self { module, stream } = self;
        let kernel = module.get_function(plan.kernel)?;
        let (block, shared_bytes) = (plan.block as u32, plan.shared_bytes as u32);
        let values = DeviceBuffer::from_slice(values)?;
        let mut levels = Vec::new();
        for grid in plan.grids {
            levels.push(poisoned::<u32>(grid)?);
        }

        let time = lab.time(stream, || {
            // A stream runs its launches in order, so each can read the last one's sums.
            let mut from = &values;
            for sums in &levels {
                let grid = sums.len() as u32;
                // SAFETY: `sums` is separate, with a value for each block, and each kernel has the
                // block size and shared memory that it asks for.
                unsafe {
                    launch!(kernel<<<grid, block, shared_bytes, stream>>>(
                        from.as_device_ptr(), from.len(), sums.as_device_ptr(),
                    ))?;
                }
                from = sums;
            }
            Ok(())
        })?;
        let total = levels[levels.len() - 1].as_host_vec()?[0];
        Ok((time, levels.len(), total))
    }

    /// For the kernels whose last block finishes the sum.
    fn at_once<T: DeviceCopy + Pod + Default>(
        &self,
        lab: &mut Lab<Variant>,
        values: &[T],
        kernel: &str,
        grid: usize,
        block: usize,
    ) -> Result<(Time, usize, T)> {
        let Self { module, stream } = self;
        let kernel = module.get_function(kernel)?;
        let values = DeviceBuffer::from_slice(values)?;
        let (mut sums, total) = (poisoned::<T>(grid)?, poisoned::<T>(1)?);
        let tickets = DeviceBuffer::<u32>::zeroed(1)?;
        let (grid, block) = (grid as u32, block as u32);

        // The last block must find this launch's sums, not those of the launch before.
        let reset = |sums: &mut DeviceBuffer<T>| Ok(poison(sums)?);
        // SAFETY: all are separate allocations, with a sum for each block and one total. The
        // counter starts at 0, and each launch leaves it so.
        let time = lab.time_in_place(stream, &mut sums, reset, |sums| unsafe {
            launch!(kernel<<<grid, block, 0, stream>>>(
                values.as_device_ptr(), values.len(),
                sums.as_device_ptr(), tickets.as_device_ptr(), total.as_device_ptr(),
            ))
        })?;
        Ok((time, 1, total.as_host_vec()?[0]))
    }
}

/// The words, scaled to lie from 0 to 1. Nothing cancels, so a missing value shows in the sum.
fn fractions(words: &[u32]) -> Vec<f32> {
    cores::tabulate(words.len(), |i| words[i] as f32 / u32::MAX as f32)
}

/// Compares with a sum in `f64`, allowing 2⁻²⁴ of it for each rounding that a value can meet: in its
/// thread's loop, in the loop over the blocks' sums, and fewer than 32 in its four and the trees.
fn check_rounded(sum: f32, values: &[f32], blocks: usize) -> Verdict {
    let expected: f64 = values.iter().copied().map(f64::from).sum();
    let batches = values
        .len()
        .div_ceil(blocks * LARGE_BLOCK * VALUES_PER_BATCH);
    let roundings = batches * BATCH + blocks.div_ceil(LARGE_BLOCK) + 32;
    let tolerance = Tolerance {
        relative: roundings as f64 * f64::from(f32::EPSILON) / 2.0,
        absolute: 0.0,
    };
    verify::close(&[sum], &[expected], tolerance)
}

/// The grid of each launch, when every block turns `block` values into one, until one is left.
fn shrinking_grids(n: usize, block: usize) -> Vec<usize> {
    let next = |&sums: &usize| (sums > 1).then(|| sums.div_ceil(block));
    std::iter::successors(Some(n.div_ceil(block)), next).collect()
}

fn sum_on_cpu(values: &[u32]) -> u32 {
    values.iter().fold(0, |sum, &value| sum.wrapping_add(value))
}

fn block_size(text: &str) -> std::result::Result<usize, String> {
    let threads = parse::count(32..=1024)(text)?;
    if threads.is_power_of_two() {
        Ok(threads)
    } else {
        Err("the tree halves each round, so this must be a power of two".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::{check_rounded, fractions};
    use crate::input;

    #[test]
    fn the_tolerance_admits_rounding_but_no_dropped_four_and_no_nan() {
        let values = fractions(&input::words(65_536, 1));
        let sum =
            |values: &[f32]| -> f32 { values.chunks(256).map(|run| run.iter().sum::<f32>()).sum() };
        let passes = |sum| check_rounded(sum, &values, 4).is_right();
        assert!(passes(sum(&values)));
        assert!(!passes(sum(&values[4..])));
        assert!(!passes(f32::NAN));
    }
}
