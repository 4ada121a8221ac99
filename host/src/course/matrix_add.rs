//! How does a two-dimensional grid cover a matrix?

use clap::{Args, ValueEnum};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Shape, Size, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/matrix_add.ptx");

/// The side of a block of threads.
const TILE: u32 = 16;

#[derive(Args)]
pub struct MatrixAdd {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Blocks of 16×16 threads: x is the column, and y the row
    Tiles,
    /// The same blocks: x is the row, and y the column
    Swapped,
    /// One dimension: the matrix as one long array
    Flat,
}

impl Lesson for MatrixAdd {
    const NAME: &str = "matrix-add";
    const QUESTION: &str = "How does a two-dimensional grid cover a matrix?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::new(10_000, 6000),
        sim: Shape::new(1000, 600),
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let shape @ Shape { width, height } = lab.shape();
        let n = shape.area();
        let bytes = 3 * n * size_of::<f32>();
        lab.require_memory(bytes)?;

        let (a, b) = (input::floats(n, 1), input::floats(n, 2));
        let mut expected = vec![f32::NAN; n];
        lab.reference(|| add_on_cpu(&a, &b, &mut expected, shape));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let (a, b) = (DeviceBuffer::from_slice(&a)?, DeviceBuffer::from_slice(&b)?);

        for variant in lab.variants() {
            // Round up both ways, or the last rows and columns get no threads.
            let (across, down) = (width.div_ceil(TILE), height.div_ceil(TILE));
            let (kernel, grid, block) = match variant {
                Variant::Tiles => ("matrix_add_tiles", (across, down), (TILE, TILE)),
                Variant::Swapped => ("matrix_add_swapped", (down, across), (TILE, TILE)),
                Variant::Flat => (
                    "matrix_add_flat",
                    ((width * height).div_ceil(TILE * TILE), 1),
                    (TILE * TILE, 1),
                ),
            };
            let kernel = module.get_function(kernel)?;
            let c = poisoned::<f32>(n)?;

            // SAFETY: the three are separate allocations of `width` × `height` elements, and each
            // kernel has the launch shape that it asks for.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    a.as_device_ptr(), a.len(),
                    b.as_device_ptr(), b.len(),
                    c.as_device_ptr(), width, height,
                ))
            })?;

            let verdict = verify::exact(&c.as_host_vec()?, &expected).in_rows_of(width);
            lab.record(variant, time, verdict)
                .bytes(bytes)
                .column("grid", format!("{grid:?}"));
        }

        lab.remark(
            "A size is WIDTHxHEIGHT, so columns come first, as x does in a launch. Try --size \
             67x19, where tiles overhang both edges.",
        );
        lab.remark_on_times(
            "Let x run along the rows: a warp's threads differ in x, and memory serves neighbours \
             together. The second dimension itself brings no speed.",
            "docs/course/2-grids.md",
        );
        Ok(())
    }
}

fn add_on_cpu(a: &[f32], b: &[f32], c: &mut [f32], shape: Shape) {
    let (width, height) = (shape.width as usize, shape.height as usize);
    for row in 0..height {
        for column in 0..width {
            let i = row * width + column;
            c[i] = a[i] + b[i];
        }
    }
}
