//! What does a texture offer a kernel that reads its neighbours?

use clap::{Args, ValueEnum};
use cuda_ext::{Texture1D, Texture2D};
use cust::prelude::{Module, Stream, StreamFlags};
use kernels::heat::{FREE, Plate};
use launch::launch;

use crate::pictures::heat::{Film, sources, starting_temperatures};
use crate::texture::{Filter, Plane, Texture, longest_1d};
use crate::verify::Verdict;
use crate::{Lab, Lesson, Result, Shape, Size, format, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/heat.ptx");

/// Each warp is one row of a block.
const BLOCK: (u32, u32) = (32, 8);
/// A step reads a cell's temperature and source, and writes its next temperature.
const BYTES_PER_CELL: usize = 12;
/// The CPU cannot keep up with a GPU, so it repeats only about this many cell updates of a frame.
const CHECKED_UPDATES: usize = 1 << 23;

#[derive(Args)]
pub struct Heat {
    /// How many frames the animation has
    #[arg(long, default_value = "20", value_parser = parse::count(1..=300))]
    frames: usize,
    /// How many steps lie between frames [default: 1,000 on a GPU, 4 on the simulator]
    #[arg(long, value_parser = parse::count(1..=100_000))]
    steps: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Plain loads from global memory
    Global,
    /// The same indices, through a 1-D texture
    #[value(name = "texture-1d")]
    Texture1D,
    /// Positions in a 2-D texture, which also deals with the edges
    #[value(name = "texture-2d")]
    Texture2D,
}

/// One of the two buffers, as a variant's kernel reads it.
enum Reader<'a> {
    Global(&'a Plane<f32>),
    Texture1D(Texture<'a, Texture1D>),
    Texture2D(Texture<'a, Texture2D>),
}

impl<'a> Reader<'a> {
    fn new(variant: Variant, plane: &'a Plane<f32>) -> Result<Self> {
        Ok(match variant {
            Variant::Global => Self::Global(plane),
            Variant::Texture1D => Self::Texture1D(plane.texture_1d()?),
            Variant::Texture2D => Self::Texture2D(plane.texture_2d(Filter::Nearest)?),
        })
    }
}

impl Lesson for Heat {
    const NAME: &str = "heat";
    const QUESTION: &str = "What does a texture offer a kernel that reads its neighbours?";
    const SIZE: Size = Size::Rectangle {
        gpu: Shape::new(1920, 1280),
        sim: Shape::new(120, 80),
    };
    const OUTPUT: Option<&str> = Some("heat.gif");
    const EXAMPLE: Option<&str> = Some("--frames 10 --steps 8");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let shape @ Shape { width, height } = lab.shape();
        // Three planes, and as much again to allow for the host's copies.
        lab.require_memory(6 * Plane::<f32>::bytes(shape))?;

        let steps = self.steps.unwrap_or(lab.default_for_device(1000, 4));
        // Updating a cell costs as much as 150 simple instructions.
        lab.require_time(
            &[self.frames, steps, shape.area(), 150],
            "a smaller --size, or fewer --frames or --steps",
        )?;
        let checked_steps = (CHECKED_UPDATES / shape.area()).clamp(1, steps);
        let (sources, start) = (sources(shape), starting_temperatures(shape));
        let mut after_one_step = start.clone();
        lab.reference(|| step_on_cpu(shape, &sources, &start, &mut after_one_step));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let pitch = Plane::<f32>::pitch(shape);
        let plate = Plate {
            width,
            height,
            pitch,
        };
        let grid = (width.div_ceil(BLOCK.0), height.div_ceil(BLOCK.1));
        let sources_device = Plane::<f32>::upload(&sources, shape)?;
        let (held, cells) = (sources_device.as_device_ptr(), sources_device.len());
        let mut film = Film::new(shape, self.frames);

        for variant in lab.variants() {
            if variant == Variant::Texture1D && cells > longest_1d()? {
                let longest = format::count(longest_1d()?);
                lab.skip(
                    variant,
                    format!("a 1-D texture holds at most {longest} cells"),
                );
                continue;
            }

            // Allocate and copy in. Step n reads plane n % 2, and writes the other.
            let planes = [Plane::upload(&start, shape)?, Plane::poisoned(shape)?];
            let readers = [
                Reader::new(variant, &planes[0])?,
                Reader::new(variant, &planes[1])?,
            ];

            // Launch.
            let take_step = |n: usize| {
                let next = planes[(n + 1) % 2].as_device_ptr();
                // SAFETY: all planes have the plate's shape, and the one written is not one that
                // is read. The stream is waited for before they are dropped.
                unsafe {
                    match &readers[n % 2] {
                        Reader::Global(now) => {
                            launch!(module.heat_global<<<grid, BLOCK, 0, stream>>>(
                                plate, held, cells, now.as_device_ptr(), cells, next
                            ))
                        }
                        Reader::Texture1D(now) => {
                            launch!(module.heat_texture_1d<<<grid, BLOCK, 0, stream>>>(
                                plate, held, cells, now.handle(), next
                            ))
                        }
                        Reader::Texture2D(now) => {
                            launch!(module.heat_texture_2d<<<grid, BLOCK, 0, stream>>>(
                                plate, held, cells, now.handle(), next
                            ))
                        }
                    }
                }
            };
            let time = lab.time(&stream, || take_step(0))?;
            let mut verdict = check(shape, &planes[1].download()?, &after_one_step);

            // A stream runs its launches in order, so the host need wait only when it wants to look.
            let mut taken = 0;
            let mut advance = |count: usize| {
                (taken..taken + count).try_for_each(take_step)?;
                taken += count;
                stream.synchronize()?;
                planes[taken % 2].download()
            };
            let mut temperatures = start.clone();
            for frame in lab.steps(self.frames) {
                let expected = heat_on_cpu(shape, &sources, &temperatures, checked_steps);
                verdict = verdict.and(check(shape, &advance(checked_steps)?, &expected));
                temperatures = advance(steps - checked_steps)?;
                film.expose(frame, &temperatures);
            }
            lab.record(variant, time, verdict)
                .bytes(shape.area() * BYTES_PER_CELL);
        }

        lab.remark(format!(
            "Times are for one step. Each variant took {}, and the CPU checked {} of them. A 2-D \
             texture works out addresses and clamps at the edges, so its kernel has no edge tests.",
            format::count(self.frames * steps),
            format::count(self.frames * checked_steps),
        ));
        lab.remark_on_times(
            "Older books show textures winning, because plain loads once had no cache. Today both \
             go through the same L1 cache: expect the 1-D texture to be a little slower, and the \
             2-D one more so. What it offers is a simpler kernel.",
            "docs/course/4-memory.md",
        );
        if film.is_empty() {
            return Ok(());
        }
        lab.save(|| film.into_gif())
    }
}

/// The rule is equality. A step adds and then multiplies, which leaves the device nothing to fuse.
fn check(shape: Shape, temperatures: &[f32], expected: &[f32]) -> Verdict {
    verify::exact(temperatures, expected).in_rows_of(shape.width)
}

fn heat_on_cpu(shape: Shape, sources: &[f32], start: &[f32], steps: usize) -> Vec<f32> {
    let (mut now, mut next) = (start.to_vec(), vec![0.0; start.len()]);
    for _ in 0..steps {
        step_on_cpu(shape, sources, &now, &mut next);
        (now, next) = (next, now);
    }
    now
}

fn step_on_cpu(shape: Shape, sources: &[f32], now: &[f32], next: &mut [f32]) {
    let (width, height) = (shape.width as usize, shape.height as usize);
    let rows = next
        .chunks_exact_mut(width)
        .zip(sources.chunks_exact(width));
    for (y, (next, sources)) in rows.enumerate() {
        let row = |y: usize| &now[y * width..][..width];
        let (above, here, below) = (
            row(y.saturating_sub(1)),
            row(y),
            row((y + 1).min(height - 1)),
        );
        // With its ends repeated, a row needs no edge tests, and the loop can use SIMD.
        let extended = [&here[..1], here, &here[width - 1..]].concat();
        let (left, right) = (&extended[..width], &extended[2..][..width]);
        for x in 0..width {
            let average = (here[x] + left[x] + right[x] + above[x] + below[x]) * 0.2;
            next[x] = if sources[x] == FREE {
                average
            } else {
                sources[x]
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FREE, Shape, heat_on_cpu, starting_temperatures};

    #[test]
    fn heat_reaches_four_neighbours_and_a_source_keeps_its_temperature() {
        let (mut start, mut sources) = ([0.0; 9], [FREE; 9]);
        (start[4], sources[8]) = (5.0, 7.0);
        assert_eq!(
            heat_on_cpu(Shape::square(3), &sources, &start, 1),
            [0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 7.0]
        );
    }

    #[test]
    fn no_heat_crosses_the_edge() {
        let shape = Shape::new(7, 3);
        let mut start = starting_temperatures(shape);
        start[0] = 1000.0;
        let end = heat_on_cpu(shape, &[FREE; 21], &start, 50);
        assert!((end.iter().sum::<f32>() - start.iter().sum::<f32>()).abs() < 0.05);
    }
}
