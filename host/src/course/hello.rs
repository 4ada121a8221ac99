//! What runs when a kernel is launched?

use clap::{Args, ValueEnum};
use cust::prelude::{Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Size, verify};

const PTX: &str = include_str!("../../../kernels/ptx/hello.ptx");

/// Small, so that a few lines of output show more than one block.
const BLOCK: u32 = 4;
/// A GPU keeps what is printed in a buffer of fixed size, and overwrites the oldest lines.
const MOST_THREADS: u32 = 2048;

#[derive(Args)]
pub struct Hello {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// A kernel that does nothing, on one thread
    Empty,
    /// Every thread prints its place in the grid
    Print,
    /// The host carries on while the kernel runs
    Asynchronous,
}

impl Lesson for Hello {
    const NAME: &str = "hello";
    const QUESTION: &str = "What runs when a kernel is launched?";
    const SIZE: Size = Size::Elements { gpu: 8, sim: 8 };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let threads = lab.size() as u32;
        let blocks = threads.div_ceil(BLOCK);

        // A module holds compiled kernels. A stream is a queue of work for the device.
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        for variant in lab.variants() {
            if variant == Variant::Empty {
                // The launch reads <<<blocks, threads in each, bytes of shared memory, stream>>>.
                // SAFETY: the kernel touches no memory.
                let time = lab.time(&stream, || unsafe {
                    launch!(module.hello_empty<<<1, 1, 0, stream>>>())
                })?;
                // With no output to compare, all that can be checked is that it ran without a fault.
                lab.record(
                    variant,
                    time,
                    verify::that(stream.synchronize().is_ok(), "the kernel failed"),
                );
                continue;
            }
            if threads > MOST_THREADS {
                lab.skip(
                    variant,
                    format!("this lesson prints at most {MOST_THREADS} lines"),
                );
                continue;
            }

            let register = poisoned::<u32>(threads as usize)?;
            let time = lab.time_once(&stream, || {
                // SAFETY: `register` has a place for each thread.
                unsafe { launch!(module.hello_print<<<blocks, BLOCK, 0, stream>>>(threads, register.as_device_ptr()))? };
                if variant == Variant::Asynchronous {
                    lab.say("Host: the launch has returned, and I have not waited for the kernel.");
                }
                Ok(())
            })?;
            // The stopwatch waited, with `stream.synchronize()`. That is when kernels' lines appear.
            lab.say("Host: I have waited, and every thread has finished.\n");

            let everyone: Vec<u32> = (0..threads).collect();
            lab.record(
                variant,
                time,
                verify::exact(&register.as_host_vec()?, &everyone),
            );
        }

        lab.remark(
            "Every thread runs the same function, and blocks run in no promised order. A launch \
             only queues the kernel: its printing, its results and its errors reach the host at \
             the next synchronisation.",
        );
        Ok(())
    }
}
