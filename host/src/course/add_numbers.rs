//! How does a value get to the device and back?

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, verify};

const PTX: &str = include_str!("../../../kernels/ptx/add_numbers.ptx");

#[derive(Args)]
pub struct AddNumbers {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// 2 + 7, on one block of one thread
    OneThread,
}

impl Lesson for AddNumbers {
    const NAME: &str = "add-numbers";
    const QUESTION: &str = "How does a value get to the device and back?";
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let (a, b) = (2, 7);
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        for variant in lab.variants() {
            // Allocate. This is a `DeviceBuffer`, filled with a pattern that no right answer has.
            let sum_device = poisoned::<i32>(1)?;

            // Launch. `a` and `b` travel by value, and the pointer means something only over there.
            // SAFETY: one thread writes one `i32`, and `sum_device` holds one.
            let time = lab.time(&stream, || unsafe {
                launch!(module.add_numbers<<<1, 1, 0, stream>>>(a, b, sum_device.as_device_ptr()))
            })?;

            // Copy back.
            let mut sum = [0];
            sum_device.copy_to(&mut sum)?;

            // Free. The end of the scope would do this too.
            drop(sum_device);

            // Verify.
            lab.record(variant, time, verify::exact(&sum, &[a + b]))
                .answer(sum[0]);
        }

        lab.remark(
            "The host and the device each have their own memory. Every lesson takes these same \
             steps between the two: allocate, copy in, launch, copy back, free.",
        );
        Ok(())
    }
}
