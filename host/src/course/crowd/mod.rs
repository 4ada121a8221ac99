//! What does shared memory save when every thread reads everything?

mod reference;

use std::f32::consts::PI;
use std::mem::swap;

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::crowd::TILE;
use launch::launch;

use crate::pictures::crowd::animate;
use crate::poison::{poison, poisoned};
use crate::{Error, Lab, Lesson, Result, Size, format, input, parse};
use reference::{check, check_sample, step_on_cpu};

const PTX: &str = include_str!("../../../../kernels/ptx/crowd.ptx");

/// The CPU works out one whole step, and this many agents make 4 billion pairs.
const MOST_AGENTS: usize = 1 << 16;
/// What it takes one agent to notice another.
const OPERATIONS_PER_PAIR: usize = 25;

/// The kernels' `Agent`, as plain numbers: x, y, vx and vy.
type Agent = [f32; 4];

#[derive(Args)]
pub struct Crowd {
    /// How many steps to take, each a frame of the animation
    #[arg(long, default_value = "60", value_parser = parse::count(1..=1000))]
    frames: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Every thread reads every agent from global memory
    Naive,
    /// A block shares each tile of 128 agents
    Tiled,
}

impl Lesson for Crowd {
    const NAME: &str = "crowd";
    const QUESTION: &str = "What does shared memory save when every thread reads everything?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 15,
        sim: 300,
    };
    const OUTPUT: Option<&str> = Some("crowd.gif");
    const EXAMPLE: Option<&str> = Some("--size 500 --frames 30");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        if n > MOST_AGENTS {
            return Err(Error::Input(format!(
                "the work grows with the square of the crowd, so --size can be at most {}",
                format::count(MOST_AGENTS)
            )));
        }
        // Two buffers on the device, and every frame on the host.
        lab.require_memory((2 + self.frames) * n * size_of::<Agent>())?;
        // A pair of agents costs as much as 80 simple instructions.
        lab.require_time(
            &[self.frames, n, n, 80],
            "a smaller --size or fewer --frames",
        )?;

        let start = whirl(n);
        let expected = lab.reference(|| step_on_cpu(&start));

        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let (grid, block) = (n.div_ceil(TILE) as u32, TILE as u32);
        let (mut crowd, mut next) = (poisoned::<Agent>(n)?, poisoned::<Agent>(n)?);
        let mut frames = Vec::new();

        for variant in lab.variants() {
            let kernel = module.get_function(match variant {
                Variant::Naive => "crowd_naive",
                Variant::Tiled => "crowd_tiled",
            })?;
            // SAFETY: the two are separate allocations of `n` agents, and a block is one tile.
            let step = |crowd: &DeviceBuffer<Agent>, next: &DeviceBuffer<Agent>| unsafe {
                launch!(kernel<<<grid, block, 0, stream>>>(
                    crowd.as_device_ptr(), crowd.len(), next.as_device_ptr(),
                ))
            };

            // The first step is timed, and every agent checked.
            crowd.copy_from(&start)?;
            poison(&mut next)?;
            let time = lab.time(&stream, || step(&crowd, &next))?;
            frames = vec![next.as_host_vec()?];
            let mut verdict = check(&frames[0], &expected);

            // The crowd stays on the device: each step's output is the next one's input.
            for last in lab.steps(self.frames - 1) {
                swap(&mut crowd, &mut next);
                poison(&mut next)?;
                step(&crowd, &next)?;
                stream.synchronize()?;
                let frame = next.as_host_vec()?;
                verdict = verdict.and(check_sample(&frames[last], &frame, last));
                frames.push(frame);
            }
            lab.record(variant, time, verdict)
                .flops(n * n * OPERATIONS_PER_PAIR);
        }

        lab.remark(
            "Times are for one step, in which every agent notices every other. In the animation, \
             an agent's colour is its heading.",
        );
        lab.remark_on_times(
            "Both kernels do the same arithmetic. But in the naive one every pair begins with a wait \
             for global memory, and a crowd of this size has too few warps to hide it. With tiles, \
             a block waits once for every 128 agents.",
            "docs/course/4-memory.md",
        );
        lab.save(|| animate(&frames))
    }
}

/// Agents strewn over a disc, heading round it in a ragged whirl.
fn whirl(count: usize) -> Vec<Agent> {
    let place = |random: &[f32]| {
        let (radius, angle) = (0.85 * (0.5 + 0.5 * random[0]).sqrt(), PI * random[1]);
        let (x, y) = (radius * angle.cos(), radius * angle.sin());
        let eddy = 1.5 * ((4.0 * x + 1.0).sin() + (5.0 * y).cos());
        let heading = angle + PI / 2.0 + eddy + random[2];
        [x, y, heading.cos(), heading.sin()]
    };
    input::floats(3 * count, 1).chunks(3).map(place).collect()
}
