//! `warplab` with a course of learners' mistakes. Each needs a process of its own, since a kernel's
//! fault ends all use of the device.

mod grids;
mod hazards;
mod loops;
mod ptx;

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use cust::memory::DevicePointer;
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use host::poison::poisoned;
use host::{Chapter, Entry, Lab, Lesson, Result, input, verify};
use launch::launch;

use crate::ptx::PTX;

const COURSE: &[Chapter] = &[Chapter {
    title: "Mistakes",
    lessons: &[
        Entry::of::<Scale>(),
        Entry::of::<Reverse>(),
        Entry::of::<loops::Loops>(),
        Entry::of::<grids::Grids>(),
        Entry::of::<hazards::Tiles>(),
        Entry::of::<hazards::Scan>(),
        Entry::of::<hazards::Streams>(),
    ],
}];

fn main() -> ExitCode {
    host::main(COURSE)
}

#[derive(Args)]
struct Scale {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Scaling {
    Correct,
    DoubleForFloat,
    MissingArgument,
    MisspeltKernel,
    NoGuard,
    TooFewThreads,
    TooManyThreads,
    TooMuchShared,
    EmptyGrid,
    HostAddress,
    FuturePtx,
    TruncatedPtx,
}

impl Lesson for Scale {
    const NAME: &str = "scale";
    const QUESTION: &str = "What can go wrong when 32 threads triple 30 values?";
    type Variant = Scaling;
    const FAULTY: &[Scaling] = &[
        Scaling::DoubleForFloat,
        Scaling::MissingArgument,
        Scaling::MisspeltKernel,
        Scaling::NoGuard,
        Scaling::TooFewThreads,
        Scaling::TooManyThreads,
        Scaling::TooMuchShared,
        Scaling::EmptyGrid,
        Scaling::HostAddress,
        Scaling::FuturePtx,
        Scaling::TruncatedPtx,
    ];

    fn run(&self, lab: &mut Lab<Scaling>) -> Result<()> {
        let values = input::floats(30, 1);
        let expected: Vec<f32> = values.iter().map(|value| 3.0 * value).collect();
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let module = Module::from_ptx(ptx_for(variant), &[])?;
            let (input, output) = (
                DeviceBuffer::from_slice(&values)?,
                poisoned::<f32>(values.len())?,
            );
            let (from, n, to) = (input.as_device_ptr(), input.len(), output.as_device_ptr());
            // SAFETY: both buffers hold `n` values, and each faulty launch is stopped before it
            // can touch anything else.
            let time = lab.time(&stream, || unsafe {
                match variant {
                    Scaling::DoubleForFloat => {
                        launch!(module.scale<<<1, 32, 0, stream>>>(from, n, to, 3.0))
                    }
                    Scaling::MissingArgument => {
                        launch!(module.scale<<<1, 32, 0, stream>>>(from, n, to))
                    }
                    Scaling::MisspeltKernel => {
                        launch!(module.scael<<<1, 32, 0, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::NoGuard => {
                        launch!(module.scale_unguarded<<<1, 32, 0, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::TooFewThreads => {
                        launch!(module.scale<<<1, 16, 0, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::TooManyThreads => {
                        launch!(module.scale<<<1, 2048, 0, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::TooMuchShared => {
                        launch!(module.scale<<<1, 32, 1_000_000, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::EmptyGrid => {
                        launch!(module.scale<<<0, 32, 0, stream>>>(from, n, to, 3_f32))
                    }
                    Scaling::HostAddress => {
                        let from = DevicePointer::<f32>::from_raw(values.as_ptr() as u64);
                        launch!(module.scale<<<1, 32, 0, stream>>>(from, n, to, 3_f32))
                    }
                    _ => launch!(module.scale<<<1, 32, 0, stream>>>(from, n, to, 3_f32)),
                }
            })?;
            lab.record(
                variant,
                time,
                verify::exact(&output.as_host_vec()?, &expected),
            );
        }
        Ok(())
    }
}

fn ptx_for(variant: Scaling) -> String {
    match variant {
        Scaling::FuturePtx => PTX.replacen(".version 7.1", ".version 9.9", 1),
        Scaling::TruncatedPtx => {
            let (before, _) = PTX
                .split_once("st.global")
                .expect("the kernels store something");
            format!("{before}st.glo")
        }
        _ => PTX.to_owned(),
    }
}

#[derive(Args)]
struct Reverse {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reversing {
    Guarded,
    /// Reverses its own input, which every launch must therefore find as new
    InPlace,
}

impl Lesson for Reverse {
    const NAME: &str = "reverse";
    const QUESTION: &str = "Do 128 threads meet at a barrier that lies between two guards of 100?";
    type Variant = Reversing;

    fn run(&self, lab: &mut Lab<Reversing>) -> Result<()> {
        let values = input::floats(100, 1);
        let expected: Vec<f32> = values.iter().rev().copied().collect();
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let (input, mut output) = (
                DeviceBuffer::from_slice(&values)?,
                poisoned::<f32>(values.len())?,
            );
            let time = match variant {
                // SAFETY: this is the launch shape that the kernel asks for, and the lengths match.
                Reversing::Guarded => lab.time(&stream, || unsafe {
                    launch!(module.reverse_guarded<<<1, 128, 0, stream>>>(
                        input.as_device_ptr(), input.len(), output.as_device_ptr(),
                    ))
                })?,
                Reversing::InPlace => lab.time_in_place(
                    &stream,
                    &mut output,
                    |data| Ok(data.copy_from(&values)?),
                    // SAFETY: as above.
                    |data| unsafe {
                        launch!(module.reverse_in_place<<<1, 128, 0, stream>>>(data.as_device_ptr(), data.len()))
                    },
                )?,
            };
            lab.record(
                variant,
                time,
                verify::exact(&output.as_host_vec()?, &expected),
            );
        }
        Ok(())
    }
}
