//! How do thousands of threads arrive at one sum?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::reduce::BLOCK;
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Lab, Lesson, Result, Size, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/reduce.ptx");

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

#[derive(Args)]
pub struct Reduce {
    /// Threads in a block of the dynamic variant: a power of two from 32 to 1,024
    #[arg(long, default_value = "256", allow_negative_numbers = true, value_parser = block_size)]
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
}

impl Lesson for Reduce {
    const NAME: &str = "reduce";
    const QUESTION: &str = "How do thousands of threads arrive at one sum?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = n * size_of::<u32>();
        // The blocks' sums come to less than a sixteenth of the values.
        lab.require_memory(bytes + bytes / 16)?;

        let values = input::words(n, 1);
        let expected = lab.reference(|| sum_on_cpu(&values));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let multiprocessors = CurrentContext::get_device()?
            .get_attribute(DeviceAttribute::MultiprocessorCount)?
            as usize;
        let full_grid = n
            .div_ceil(BLOCK)
            .min(multiprocessors * BLOCKS_PER_MULTIPROCESSOR);

        let values = DeviceBuffer::from_slice(&values)?;
        let tickets = DeviceBuffer::<u32>::zeroed(1)?;

        for variant in lab.variants() {
            // `grids` has the number of blocks, and so of sums, at each level of the reduction.
            let (kernel, block, grids) = match variant {
                Variant::Divergent => ("reduce_divergent", BLOCK, shrinking_grids(n, BLOCK)),
                Variant::Sequential => ("reduce_sequential", BLOCK, shrinking_grids(n, BLOCK)),
                Variant::Dynamic => (
                    "reduce_dynamic",
                    self.threads,
                    shrinking_grids(n, self.threads),
                ),
                Variant::Shuffle => ("reduce_shuffle", BLOCK, shrinking_grids(n, BLOCK)),
                Variant::GridStride => ("reduce_grid_stride", BLOCK, vec![full_grid, 1]),
                Variant::LastBlock => ("reduce_last_block", BLOCK, vec![full_grid, 1]),
            };
            let shared_bytes = match variant {
                Variant::Dynamic => (block * size_of::<u32>()) as u32,
                _ => 0,
            };
            let (kernel, block) = (module.get_function(kernel)?, block as u32);
            let mut levels = Vec::new();
            for &grid in &grids {
                levels.push(poisoned::<u32>(grid)?);
            }

            // The last block must find this launch's sums, not those of the launch before.
            let reset = |levels: &mut Vec<DeviceBuffer<u32>>| Ok(poison(&mut levels[0])?);
            let (time, launches) = if variant == Variant::LastBlock {
                let grid = full_grid as u32;
                // SAFETY: the buffers are separate, with a sum for each block and one total. The
                // counter starts at 0, and each launch leaves it so.
                let time = lab.time_in_place(&stream, &mut levels, reset, |levels| unsafe {
                    launch!(kernel<<<grid, block, 0, stream>>>(
                        values.as_device_ptr(), values.len(),
                        levels[0].as_device_ptr(), tickets.as_device_ptr(), levels[1].as_device_ptr(),
                    ))
                })?;
                (time, 1)
            } else {
                let time = lab.time_in_place(&stream, &mut levels, reset, |levels| {
                    // A stream runs its launches in order, so each can read the last one's sums.
                    let mut from = &values;
                    for sums in levels.iter() {
                        let grid = sums.len() as u32;
                        // SAFETY: `sums` is separate, with a value for each block, and each kernel
                        // has the block size and shared memory that it asks for.
                        unsafe {
                            launch!(kernel<<<grid, block, shared_bytes, stream>>>(
                                from.as_device_ptr(), from.len(), sums.as_device_ptr(),
                            ))?;
                        }
                        from = sums;
                    }
                    Ok(())
                })?;
                (time, levels.len())
            };

            let total = levels[levels.len() - 1].as_host_vec()?;
            lab.record(variant, time, verify::exact(&total, &[expected]))
                .bytes(bytes)
                .column("launches", launches)
                .answer(total[0]);
        }

        lab.remark(
            "The answer is the sum, wrapped to 32 bits. Threads of a block meet at a barrier. \
             Blocks cannot, so their sums pass through global memory: to another launch, or to \
             whichever block finishes last.",
        );
        lab.remark_on_times(
            "Textbooks promise a large gain from sequential addressing; on a recent card it is \
             small. Shuffles help more, and on a long array the biggest step is to let each thread \
             sum many values alone. Finishing in one launch saves microseconds at best.",
            "docs/course/3-cooperation.md",
        );
        Ok(())
    }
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
