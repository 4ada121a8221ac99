//! How does a grid of threads share out one long array?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{CopyDestination, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Lab, Lesson, Result, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/vector_add.ptx");

/// Threads in a block: a whole number of warps, and small enough for several blocks to share a
/// multiprocessor.
const BLOCK: u32 = 256;
/// The most threads that a block can have.
const LARGEST_BLOCK: u32 = 1024;
/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;

#[derive(Args)]
pub struct VectorAdd {
    /// The textbook case: 1,024 elements with `a[i] = b[i] = i`, so that `c[i] = 2i`
    #[arg(long, conflicts_with = "size")]
    classic: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// N blocks of one thread
    Blocks,
    /// One block of N threads
    Threads,
    /// Blocks of 256 threads, rounded up, with a guard
    Guarded,
    /// A grid sized to the device, striding over the array
    GridStride,
    /// Four elements for each thread, in 16-byte loads
    Float4,
}

impl Lesson for VectorAdd {
    const NAME: &str = "vector-add";
    const QUESTION: &str = "How does a grid of threads share out one long array?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 18,
    };
    const EXAMPLE: Option<&str> = Some("--classic");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = if self.classic { 1024 } else { lab.size() };
        let bytes = 3 * n * size_of::<f32>();
        lab.require_memory(bytes)?;

        let ramp = || (0..n).map(|i| i as f32).collect();
        let (a, b) = if self.classic {
            (ramp(), ramp())
        } else {
            (input::floats(n, 1), input::floats(n, 2))
        };
        let mut expected = vec![f32::NAN; n];
        lab.reference(|| add_on_cpu(&a, &b, &mut expected));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let multiprocessors = CurrentContext::get_device()?
            .get_attribute(DeviceAttribute::MultiprocessorCount)?
            as u32;

        // Allocate.
        let (mut a_device, mut b_device, mut c_device) = (poisoned(n)?, poisoned(n)?, poisoned(n)?);
        let mut c = vec![0.0_f32; n];

        // Copy the inputs to the device.
        let upload = lab.time_on_host(|| {
            a_device.copy_from(&a)?;
            b_device.copy_from(&b)?;
            Ok(())
        })?;

        for variant in lab.variants() {
            let length = n as u32;
            let (kernel, grid, block) = match variant {
                Variant::Blocks => ("vector_add_blocks", length, 1),
                Variant::Threads => ("vector_add_threads", 1, length),
                Variant::Guarded => ("vector_add_guarded", length.div_ceil(BLOCK), BLOCK),
                Variant::GridStride => (
                    "vector_add_grid_stride",
                    multiprocessors * BLOCKS_PER_MULTIPROCESSOR,
                    BLOCK,
                ),
                Variant::Float4 => ("vector_add_float4", length.div_ceil(4 * BLOCK), BLOCK),
            };
            if block > LARGEST_BLOCK {
                lab.skip(
                    variant,
                    "a block has at most 1,024 threads; try --classic or --size 1000",
                );
                continue;
            }
            let kernel = module.get_function(kernel)?;
            poison(&mut c_device)?;

            // Launch. A slice parameter is a pointer and a length.
            // SAFETY: the three are separate allocations of `n` elements, and each kernel has the
            // launch shape that it asks for.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    a_device.as_device_ptr(), a_device.len(),
                    b_device.as_device_ptr(), b_device.len(),
                    c_device.as_device_ptr(),
                ))
            })?;

            // Copy back.
            let download = lab.time_on_host(|| Ok(c_device.copy_to(&mut c)?))?;

            // Verify. One addition rounds the same way on both sides, so the match is exact.
            lab.record(variant, time, verify::exact(&c, &expected))
                .bytes(bytes)
                .gpu_column("with copies", upload + time + download);
        }

        if self.classic {
            lab.remark(format!(
                "c = [{}, {}, {}, ..., {}]",
                c[0],
                c[1],
                c[2],
                c[n - 1]
            ));
        }
        lab.remark_on_times(
            "One addition for every 12 bytes moved: on a long array, this kernel's speed is the \
             memory's. Now compare the time with copies against the CPU's. A GPU pays when the \
             data stays on it for many kernels, or when there is much more to do with each byte.",
            "docs/performance.md",
        );
        Ok(())
    }
}

fn add_on_cpu(a: &[f32], b: &[f32], c: &mut [f32]) {
    for ((c, a), b) in c.iter_mut().zip(a).zip(b) {
        *c = a + b;
    }
}
