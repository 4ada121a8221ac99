//! How does a two-dimensional grid draw a picture?

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, Module, Stream, StreamFlags};
use kernels::julia::{Complex, ESCAPE, ROWS_PER_THREAD, View};
use launch::launch;

use crate::pictures::julia::{Colours, paint};
use crate::poison::{poison, poisoned};
use crate::verify::Verdict;
use crate::{Lab, Lesson, Result, Shape, Size, cores, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/julia.ptx");

/// The side of a block of threads.
const TILE: u32 = 16;
/// The tuned kernel's block. A warp covers 8×4 pixels, which escape together more often than a row
/// of 32 does.
const TUNED_BLOCK: (u32, u32) = (8, 16);
/// Escape times take 4 bytes a pixel. Painting them takes more, which this allows for.
const BYTES_PER_PIXEL: usize = 16;
/// A step is three multiplications and four additions.
const OPERATIONS_PER_STEP: usize = 7;

#[derive(Args)]
pub struct Julia {
    /// The constant in z ← z² + c, as -0.8+0.156i or -0.8,0.156
    #[arg(long, default_value = "-0.6+0.121i", value_parser = parse::complex(100.0))]
    c: Complex,
    /// How many steps a point must survive to count as staying
    #[arg(long, default_value = "200", value_parser = parse::count(1..=50_000))]
    steps: usize,
    /// The point in the middle of the picture
    #[arg(long, alias = "center", default_value = "0,0", value_parser = parse::complex(100.0))]
    centre: Complex,
    /// How much to magnify
    #[arg(long, default_value = "1", value_parser = parse::real(0.01..=1e6))]
    zoom: f32,
    /// How to colour the picture
    #[arg(long, alias = "colors", value_enum, default_value_t)]
    colours: Colours,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// One block of one thread for each pixel
    Blocks,
    /// Blocks of 16×16 threads
    Tiles,
    /// Test for escape once in 64 steps, and draw 8 pixels a thread
    Tuned,
}

impl Lesson for Julia {
    const NAME: &str = "julia";
    const QUESTION: &str = "How does a two-dimensional grid draw a picture?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::square(1000),
        sim: Shape::square(1000),
    };
    const OUTPUT: Option<&str> = Some("julia.png");
    const EXAMPLE: Option<&str> = Some("--c -0.8+0.156i --zoom 2 --output dragon.png");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let shape @ Shape { width, height } = lab.shape();
        lab.require_memory(shape.area() * BYTES_PER_PIXEL)?;
        // Most points escape early, so a step costs about 4 instructions on average.
        lab.require_time(
            &[shape.area(), self.steps, 4],
            "a smaller --size or fewer --steps",
        )?;

        let (radius, steps) = (1.5 / self.zoom, self.steps as u32);
        let view = View {
            c: self.c,
            centre: self.centre,
            radius,
            width,
            height,
            steps,
        };
        let expected = lab.reference(|| julia_on_cpu(&view));
        let steps_taken: usize = expected
            .iter()
            .map(|&time| self.steps.min(time as usize + 1))
            .sum();

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;

        // Allocate. There is nothing to copy in: a thread's input is its own position.
        let mut times_device = poisoned::<u32>(shape.area())?;
        let mut times = vec![0; shape.area()];

        for variant in lab.variants() {
            // How many blocks it takes to cover the picture, if each draws so many pixels.
            let cover = |across: u32, down: u32| (width.div_ceil(across), height.div_ceil(down));
            let (kernel, grid, block) = match variant {
                Variant::Blocks => ("julia_blocks", cover(1, 1), (1, 1)),
                Variant::Tiles => ("julia_tiles", cover(TILE, TILE), (TILE, TILE)),
                Variant::Tuned => (
                    "julia_tuned",
                    cover(TUNED_BLOCK.0, TUNED_BLOCK.1 * ROWS_PER_THREAD),
                    TUNED_BLOCK,
                ),
            };
            let kernel = module.get_function(kernel)?;
            poison(&mut times_device)?;

            // Launch.
            // SAFETY: `times_device` holds a value for each pixel, and each kernel has the launch
            // shape that it asks for.
            let time = lab.time(&stream, || unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(view, times_device.as_device_ptr()))
            })?;

            // Copy back.
            times_device.copy_to(&mut times)?;

            // Verify.
            let staying = times.iter().filter(|&&time| time == steps).count();
            lab.record(variant, time, check(&view, &times, &expected))
                .flops(steps_taken * OPERATIONS_PER_STEP)
                .answer(staying);
        }

        lab.remark(
            "The answer is the number of points that stay. No pixel needs another, so the same \
             picture comes out however the grid is cut. Try --c -0.8+0.156i.",
        );
        lab.remark_on_times(
            "A block of one thread uses one lane of its warp's 32. Once the warps are full, the \
             only way to go faster is to run fewer instructions.",
            "docs/performance.md",
        );
        lab.save(|| paint(&times, shape, steps, self.colours))
    }
}

fn julia_on_cpu(view: &View) -> Vec<u32> {
    let pixels = (view.width * view.height) as usize;
    cores::tabulate(pixels, |pixel| {
        escape_time(view, pixel as u32, |a, b, c| a * b + c)
    })
}

/// The rule: each pixel's escape time must be exactly the CPU's, with either kind of rounding.
///
/// The device rounds `a * b + c` once where plain Rust rounds twice, and near the set's edge that
/// last bit can change a point's fate. So a pixel that differs is worked out again the device's
/// way. No share of the picture is excused: one wrong pixel fails.
fn check(view: &View, times: &[u32], expected: &[u32]) -> Verdict {
    let fused = |pixel| escape_time(view, pixel as u32, f32::mul_add);
    verify::by_rule(times, expected, |pixel, time, plain| {
        time == plain || time == fused(pixel)
    })
    .in_rows_of(view.width)
}

fn escape_time(view: &View, pixel: u32, multiply_add: impl Fn(f32, f32, f32) -> f32) -> u32 {
    let half_side = view.width.min(view.height) as f32 / 2.0;
    let offset = |at: u32, extent: u32| view.radius * (extent as f32 / 2.0 - at as f32) / half_side;
    let mut re = view.centre.re + offset(pixel % view.width, view.width);
    let mut im = view.centre.im + offset(pixel / view.width, view.height);
    let survives = |_: &u32| {
        (re, im) = (
            multiply_add(re, re, multiply_add(-im, im, view.c.re)),
            multiply_add(2.0 * re, im, view.c.im),
        );
        multiply_add(re, re, im * im) <= ESCAPE
    };
    (0..view.steps).take_while(survives).count() as u32
}

#[cfg(test)]
mod tests {
    use super::{Complex, View, check, escape_time, julia_on_cpu};

    #[test]
    fn the_rule_allows_fused_rounding_and_nothing_else() {
        let (c, centre) = (
            Complex {
                re: -0.8,
                im: 0.156,
            },
            Complex { re: 0.0, im: 0.0 },
        );
        let view = View {
            c,
            centre,
            radius: 1.5,
            width: 200,
            height: 200,
            steps: 200,
        };
        let plain = julia_on_cpu(&view);
        let mut fused: Vec<u32> = (0..200 * 200)
            .map(|pixel| escape_time(&view, pixel, f32::mul_add))
            .collect();
        assert_ne!(fused, plain);
        assert!(check(&view, &fused, &plain).is_right());

        fused[123] += 1;
        assert!(!check(&view, &fused, &plain).is_right());
        let other_constant = julia_on_cpu(&View {
            c: Complex { im: 0.1561, ..c },
            ..view
        });
        assert!(!check(&view, &other_constant, &plain).is_right());
    }
}
