//! Loops that could hang a simulator.

use clap::{Args, ValueEnum};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use host::{Lab, Lesson, Result, verify};
use launch::launch;

use crate::ptx::PTX;

#[derive(Args)]
pub struct Loops {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Looping {
    EarlyReturns,
    Ending,
    Endless,
}

impl Lesson for Loops {
    const NAME: &str = "loops";
    const QUESTION: &str = "Does every loop end?";
    type Variant = Looping;
    const FAULTY: &[Looping] = &[Looping::Endless];

    fn run(&self, lab: &mut Lab<Looping>) -> Result<()> {
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let (kernel, threads, values, expected) = match variant {
                Looping::EarlyReturns => {
                    ("sum_with_early_returns", 32, (0..64).collect(), 2016_u32)
                }
                Looping::Ending => ("count_steps", 1, vec![27_u32], 111),
                Looping::Endless => ("count_steps", 1, vec![0], 0),
            };
            let (kernel, data) = (
                module.get_function(kernel)?,
                DeviceBuffer::from_slice(&values)?,
            );
            // SAFETY: each kernel has the launch shape and the data that it asks for.
            let time = lab.time_once(&stream, || unsafe {
                launch!(kernel<<<1, threads, 0, stream>>>(data.as_device_ptr()))
            })?;
            lab.record(
                variant,
                time,
                verify::exact(&data.as_host_vec()?[..1], &[expected]),
            );
        }
        Ok(())
    }
}
