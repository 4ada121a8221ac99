//! How many warps can a multiprocessor keep at hand, and does it matter?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::function::FunctionAttribute;
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use kernels::occupancy::{FACTOR, PASSES, STATE};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/occupancy.ptx");

const BLOCK_SIZES: [u32; 5] = [32, 64, 256, 768, 1024];

#[derive(Args)]
pub struct Occupancy {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// A kernel with few registers, which waits for memory
    Light,
    /// An array of 64 words, held in registers
    Registers,
    /// The same array, indexed by a variable and so spilled to local memory
    Spilled,
}

impl Lesson for Occupancy {
    const NAME: &str = "occupancy";
    const QUESTION: &str = "How many warps can a multiprocessor keep at hand, and does it matter?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 23,
        sim: 1 << 14,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = 2 * n * size_of::<u32>();
        lab.require_memory(2 * bytes)?;
        // An element costs a variant as much as 20,000 simple instructions.
        lab.require_time(&[n, 20_000], "a smaller --size")?;
        let values = input::words(n, 1);
        let products: Vec<u32> = values
            .iter()
            .map(|value| value.wrapping_mul(FACTOR))
            .collect();
        let churned: Vec<u32> =
            lab.reference(|| values.iter().copied().map(churn_on_cpu).collect());

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let most_threads = CurrentContext::get_device()?
            .get_attribute(DeviceAttribute::MaxThreadsPerMultiprocessor)?
            as u32;

        // Allocate, and copy the input to the device.
        let input = DeviceBuffer::from_slice(&values)?;
        let mut output = poisoned::<u32>(n)?;

        for variant in lab.variants() {
            let (kernel, expected) = match variant {
                Variant::Light => ("occupancy_light", &products),
                Variant::Registers => ("occupancy_registers", &churned),
                Variant::Spilled => ("occupancy_spilled", &churned),
            };
            let kernel = module.get_function(kernel)?;
            let registers = kernel.get_attribute(FunctionAttribute::NumRegisters)?;
            let local_bytes = kernel.get_attribute(FunctionAttribute::LocalSizeBytes)?;

            for block in lab.steps(BLOCK_SIZES.len()).map(|step| BLOCK_SIZES[step]) {
                // The occupancy calculator: how many such blocks fit on one multiprocessor?
                let resident = kernel.max_active_blocks_per_multiprocessor(block.into(), 0)?;
                if resident == 0 {
                    lab.skip(
                        variant,
                        format!(
                            "{block} threads of {registers} registers each do not fit in a block"
                        ),
                    );
                    continue;
                }
                let grid = (n as u32).div_ceil(block);
                poison(&mut output)?;
                let (from, to) = (input.as_device_ptr(), output.as_device_ptr());

                // Launch.
                // SAFETY: the buffers are separate, and both hold `n` elements.
                let time = lab.time(&stream, || unsafe {
                    match variant {
                        Variant::Light => launch!(kernel<<<grid, block, 0, stream>>>(from, n, to)),
                        Variant::Registers => {
                            launch!(kernel<<<grid, block, 0, stream>>>(from, n, to, PASSES))
                        }
                        Variant::Spilled => {
                            launch!(kernel<<<grid, block, 0, stream>>>(from, n, to, PASSES, STATE))
                        }
                    }
                })?;

                // Copy back and verify.
                lab.record(
                    variant,
                    time,
                    verify::exact(&output.as_host_vec()?, expected),
                )
                .case(format!("{block} threads"))
                .bytes(bytes)
                .gpu_column("registers", registers)
                .column("local bytes", local_bytes)
                .column(
                    "occupancy",
                    format!("{}%", 100 * resident * block / most_threads),
                );
            }
        }

        lab.remark("Occupancy is the calculator's figure. Only a GPU's counts registers: the simulator allocates none.");
        lab.remark_on_times(
            "Occupancy is a means, not a score. `light` can be slow at 100%, since its small blocks \
             end faster than new ones start. `registers` has low occupancy, and still beats \
             `spilled` by far.",
            "docs/course/5-performance.md",
        );
        Ok(())
    }
}

fn churn_on_cpu(seed: u32) -> u32 {
    let mix = |word: u32, next: u32| word.wrapping_mul(FACTOR).wrapping_add(next >> 7);
    let mut state: [u32; STATE] = std::array::from_fn(|k| seed ^ k as u32);
    for _ in 0..PASSES {
        for k in 0..STATE - 1 {
            state[k] = mix(state[k], state[k + 1]);
        }
        state[STATE - 1] = mix(state[STATE - 1], state[0]);
    }
    state.into_iter().fold(0, u32::wrapping_add)
}
