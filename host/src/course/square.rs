//! Can the host and the device share one function?

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::square::square;
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/square.ptx");

const BLOCK: u32 = 256;

#[derive(Args)]
pub struct Square {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Each thread overwrites its element with the square
    InPlace,
    /// The kernel and the host call the same function
    OneFunction,
}

impl Lesson for Square {
    const NAME: &str = "square";
    const QUESTION: &str = "Can the host and the device share one function?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        let bytes = 2 * n * size_of::<f32>();
        lab.require_memory(bytes)?;

        let values = input::floats(n, 1);
        let mut expected = values.clone();
        lab.reference(|| square_on_cpu(&mut expected));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Timing takes many launches and each destroys its input, so the device keeps a spare.
        let original = DeviceBuffer::from_slice(&values)?;
        let mut values_device = poisoned::<f32>(n)?;

        for variant in lab.variants() {
            let kernel = module.get_function(match variant {
                Variant::InPlace => "square_in_place",
                Variant::OneFunction => "square_by_function",
            })?;
            let grid = (n as u32).div_ceil(BLOCK);

            let time = lab.time_in_place(
                &stream,
                &mut values_device,
                |values| Ok(values.copy_from(&original)?),
                // SAFETY: the launch is one-dimensional, and `values` has just been given `n` values.
                |values| unsafe {
                    launch!(kernel<<<grid, BLOCK, 0, stream>>>(values.as_device_ptr(), n as u32))
                },
            )?;

            let mut verdict = verify::exact(&values_device.as_host_vec()?, &expected);
            if variant == Variant::OneFunction {
                // The function that the kernel called, now running on the CPU.
                let on_host: Vec<f32> = values.iter().map(|&x| square(x)).collect();
                verdict = verdict.and(verify::exact(&on_host, &expected));
            }
            lab.record(variant, time, verdict).bytes(bytes);
        }

        lab.remark(
            "The kernels' crate is compiled twice, so `square` exists as PTX and as CPU code, with \
             no `__host__ __device__` to write. Keep a kernel's arithmetic in such functions, and \
             an ordinary test or debugger can reach it.",
        );
        Ok(())
    }
}

/// Does without [`square`], which could not find its own mistake. The `f64` product is exact, so
/// rounding it gives just what an `f32` multiplication must.
fn square_on_cpu(values: &mut [f32]) {
    for value in values {
        *value = (f64::from(*value) * f64::from(*value)) as f32;
    }
}
