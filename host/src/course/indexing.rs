//! How does a thread know which one it is?

use clap::{Args, ValueEnum};
use cust::prelude::{Module, Stream, StreamFlags};
use kernels::indexing::Line;
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Size, verify};

const PTX: &str = include_str!("../../../kernels/ptx/indexing.ptx");

/// Every variant's blocks hold this many threads. Only their shape differs.
const BLOCK_SIZE: u32 = 256;
const WARP_SIZE: u32 = 32;
/// The most blocks that a grid can have along y or z.
const TALLEST_GRID: u32 = 65_535;

/// Along x, y and z.
type Extents = (u32, u32, u32);

#[derive(Args)]
pub struct Indexing {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// A row of blocks, each a row of threads
    #[value(name = "1d")]
    OneD,
    /// A rectangle of blocks, each a square of threads
    #[value(name = "2d")]
    TwoD,
    /// A box of blocks, each a box of threads
    #[value(name = "3d")]
    ThreeD,
    /// The two shapes need not agree: a rectangle of boxes
    Classic,
}

impl Lesson for Indexing {
    const NAME: &str = "indexing";
    const QUESTION: &str = "How does a thread know which one it is?";
    const SIZE: Size = Size::Elements {
        gpu: 256_000,
        sim: 256_000,
    };
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory(n * size_of::<Line>())?;

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // The grids hold their blocks in hundreds, rounded up.
        let blocks = (n as u32).div_ceil(BLOCK_SIZE);
        let hundreds = blocks.div_ceil(100);

        for variant in lab.variants() {
            let (kernel, grid, block) = match variant {
                Variant::OneD => ("indexing_1d", (blocks, 1, 1), (256, 1, 1)),
                Variant::TwoD => ("indexing_2d", (100, hundreds, 1), (16, 16, 1)),
                Variant::ThreeD => ("indexing_3d", (20, 5, hundreds), (8, 2, 16)),
                Variant::Classic => ("indexing_3d", (100, hundreds, 1), (4, 8, 8)),
            };
            if grid.1.max(grid.2) > TALLEST_GRID {
                lab.skip(variant, "a grid has at most 65,535 blocks along y or z");
                continue;
            }
            let kernel = module.get_function(kernel)?;
            let register = poisoned::<Line>(n)?;

            // SAFETY: `register` holds `n` lines, a block is eight whole warps, and no kernel is
            // given more dimensions than it counts.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(register.as_device_ptr(), n as u32))
            })?;

            let lines = register.as_host_vec()?;
            let expected = register_on_cpu(grid, block, n);
            let verdict = verify::exact(&lines, &expected);
            let signed = lines.iter().zip(&expected).filter(|(a, b)| a == b).count();
            let run = lab.record(variant, time, verdict).answer(signed);
            run.column("grid", format!("{grid:?}"))
                .column("block", format!("{block:?}"));
            if let Some([_, _, _, x, y, z, _, _]) = lines.get(WARP_SIZE as usize) {
                run.column("warp 1 starts at", format!("({x}, {y}, {z})"));
            }
        }

        lab.remark(
            "The answer is the number of threads that signed the register. A thread's id in its \
             block is x + y·Dx + z·Dx·Dy, and each 32 ids in a row make a warp: in a block of \
             (4, 8, 8), a warp is one plane of 4 × 8.",
        );
        Ok(())
    }
}

/// Walks through the launch in order and counts, so that it shares no formula with the kernels.
fn register_on_cpu(grid: Extents, block: Extents, n: usize) -> Vec<Line> {
    let threads = places(grid).flat_map(|b| places(block).map(move |t| (b, t)));
    let line = |(number, (b, t)): (u32, ([u32; 3], [u32; 3]))| {
        let lane = number % WARP_SIZE;
        [b[0], b[1], b[2], t[0], t[1], t[2], lane, number - lane]
    };
    (0..n as u32).zip(threads).map(line).collect()
}

/// Every place in a box, with x changing fastest.
fn places((dx, dy, dz): Extents) -> impl Iterator<Item = [u32; 3]> {
    (0..dz).flat_map(move |z| (0..dy).flat_map(move |y| (0..dx).map(move |x| [x, y, z])))
}
