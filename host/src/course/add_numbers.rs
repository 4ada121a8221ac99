//! Runs [`lessons::add_numbers`](crate::lessons::add_numbers).

use clap::{Args, ValueEnum};
use cust::prelude::{Module, Stream, StreamFlags};

use crate::lessons::add_numbers::{add, launch_add};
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
            let sum = add(&module, &stream, a, b)?;
            let time = lab.time_again(
                &stream,
                || Ok(poisoned(1)?),
                |sum| launch_add(&module, &stream, a, b, sum),
            )?;
            lab.record(variant, time, verify::exact(&[sum], &[a + b]))
                .answer(sum);
        }

        lab.remark(
            "The host and the device each have their own memory. Every lesson takes these same \
             steps between the two: allocate, copy in, launch, copy back, free.",
        );
        Ok(())
    }
}
