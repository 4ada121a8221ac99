//! How can a kernel read rows, write columns, and coalesce both?

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::transpose::{BLOCK_ROWS, TILE, WIDE_TILE};
use launch::launch;

use crate::poison::{poison, poisoned};
use crate::{Counter, Lab, Lesson, Result, Shape, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/transpose.ptx");

#[derive(Args)]
pub struct Transpose {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Read along rows, write down columns
    Naive,
    /// Turn each 32×32 tile in shared memory
    Tiled,
    /// Pad the tile's rows to 33 words
    Padded,
    /// 8 loads in flight for each thread, and tiles taken in the output's order
    Tuned,
}

impl Lesson for Transpose {
    const NAME: &str = "transpose";
    const QUESTION: &str = "How can a kernel read rows, write columns, and coalesce both?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::square(8192),
        sim: Shape::square(1024),
    };
    const COUNTERS: &[Counter] = &[Counter::Sectors, Counter::Passes];
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let shape = lab.shape();
        let (width, height) = (shape.width as usize, shape.height as usize);
        let bytes = 2 * shape.area() * size_of::<f32>();
        lab.require_memory(bytes)?;

        let input = input::floats(shape.area(), 1);
        let mut expected = vec![f32::NAN; shape.area()];
        lab.reference(|| transpose_on_cpu(&input, &mut expected, width, height));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Allocate, and copy the input to the device.
        let input_device = DeviceBuffer::from_slice(&input)?;
        let mut output_device = poisoned::<f32>(shape.area())?;
        let mut output = vec![0.0; shape.area()];

        for variant in lab.variants() {
            let (kernel, tile, block_rows) = match variant {
                Variant::Naive => ("transpose_naive", TILE, TILE),
                Variant::Tiled => ("transpose_tiled", TILE, TILE),
                Variant::Padded => ("transpose_padded", TILE, TILE),
                Variant::Tuned => ("transpose_tuned", WIDE_TILE, BLOCK_ROWS),
            };
            let grid = (width.div_ceil(tile) as u32, height.div_ceil(tile) as u32);
            let block = (tile as u32, block_rows as u32);
            let kernel = module.get_function(kernel)?;
            poison(&mut output_device)?;

            // Launch.
            // SAFETY: the two are separate allocations of `width` × `height` values, and each
            // kernel has the launch shape that it asks for.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    input_device.as_device_ptr(), input_device.len(),
                    output_device.as_device_ptr(), width, height,
                ))
            })?;

            // Copy back, and verify. The output's rows are as long as the input is high.
            output_device.copy_to(&mut output)?;
            let verdict = verify::exact(&output, &expected).in_rows_of(shape.height);
            lab.record(variant, time, verdict).bytes(bytes);
        }

        lab.remark(
            "Every variant reads and writes each value once. A warp of naive writes to 32 sectors \
             where the others write to 4, and a warp of tiled reads its column of the tile in 32 \
             passes where padded needs one.",
        );
        lab.remark_on_times(
            "The tile trades scattered writes for bank conflicts, and padding removes those. What \
             is left is waiting: it takes several loads in flight for each thread to come near \
             the speed of a copy.",
            "docs/course/4-memory.md",
        );
        Ok(())
    }
}

/// A CPU suffers from scattered writes too. Taking a band of rows at once, it fills each cache line
/// of the output in one visit.
fn transpose_on_cpu(input: &[f32], output: &mut [f32], width: usize, height: usize) {
    const BAND: usize = 16;
    for top in (0..height).step_by(BAND) {
        for column in 0..width {
            for row in top..height.min(top + BAND) {
                output[column * height + row] = input[row * width + column];
            }
        }
    }
}
