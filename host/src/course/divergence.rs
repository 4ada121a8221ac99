//! What does a branch cost when the threads of a warp disagree?

use clap::{Args, ValueEnum};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Counter, Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/divergence.ptx");

/// An even number of warps, since `by-warp` pairs them.
const BLOCK: u32 = 256;
/// How long each arm of the branch is.
const ROUNDS: u32 = 256;
/// A round is a shift or rotation, a logical operation and a multiplication.
const OPERATIONS_PER_ROUND: f64 = 3.0;

#[derive(Args)]
pub struct Divergence {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Neighbouring lanes take different arms
    ByLane,
    /// All the lanes of a warp take the same arm
    ByWarp,
}

impl Lesson for Divergence {
    const NAME: &str = "divergence";
    const QUESTION: &str = "What does a branch cost when the threads of a warp disagree?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 22,
        sim: 1 << 17,
    };
    const COUNTERS: &[Counter] = &[
        Counter::Instructions,
        Counter::ActiveLanes,
        Counter::DivergentBranches,
    ];
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory(2 * n * size_of::<u32>())?;
        // An element costs a variant as much as 7,000 simple instructions.
        lab.require_time(&[n, 7_000], "a smaller --size")?;
        let values = input::words(n, 1);
        let expected = lab.reference(|| process_on_cpu(&values));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Allocate, and copy the input to the device.
        let input = DeviceBuffer::from_slice(&values)?;
        let mut output = poisoned::<u32>(n)?;

        for variant in lab.variants() {
            let kernel = module.get_function(match variant {
                Variant::ByLane => "divergence_by_lane",
                Variant::ByWarp => "divergence_by_warp",
            })?;
            let grid = (n as u32).div_ceil(BLOCK);
            poison(&mut output)?;

            // Launch.
            // SAFETY: the buffers are separate and equally long, and a block is whole pairs of warps.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, BLOCK, 0, stream>>>(
                    input.as_device_ptr(), input.len(), output.as_device_ptr(), ROUNDS,
                ))
            })?;

            // Copy back and verify.
            let operations = n as f64 * f64::from(ROUNDS) * OPERATIONS_PER_ROUND;
            lab.record(
                variant,
                time,
                verify::exact(&output.as_host_vec()?, &expected),
            )
            .gpu_column(
                "integer Gop/s",
                format!("{:.0}", operations / time.seconds() / 1e9),
            );
        }

        lab.remark(
            "A warp whose lanes disagree runs both arms, so `by-lane` issues twice the instructions \
             for the same result. The branch itself is cheap: what matters is that warps agree on it.",
        );
        Ok(())
    }
}

fn process_on_cpu(values: &[u32]) -> Vec<u32> {
    let process = |(i, &value): (usize, &u32)| {
        let mut x = value;
        for _ in 0..ROUNDS {
            x = match i % 2 {
                0 => (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d),
                _ => (x ^ 0x5bd1_e995).rotate_left(13).wrapping_mul(0x297a_2d39),
            };
        }
        x
    };
    values.iter().enumerate().map(process).collect()
}
