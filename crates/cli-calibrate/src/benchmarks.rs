//! Times the microbenchmarks of `kernels/src/calibrate.rs`, and turns each time into a figure.

use cust::event::{Event, EventFlags};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use launch::{Result, launch};
use sim_report::estimate::{Cycles, Scattered, Specification};

const PTX: &str = include_str!("../../../kernels/ptx/calibrate.ptx");

/// Several times any L2 cache.
const LARGE_WORDS: usize = 1 << 27;
const THREADS: u32 = 1 << 24;
const BLOCK: u32 = 256;
/// The cycles of a chase's own arithmetic in each step, in global memory and in shared.
const CHASE_OVERHEAD: [f64; 2] = [13.0, 4.0];

struct Bench {
    module: Module,
    stream: Stream,
}

impl Bench {
    /// The median nanoseconds of one of `count` launches. They are queued behind a wait, so that the
    /// card never waits for the host.
    fn time(&self, count: u32, mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
        let Self { module, stream } = self;
        let (start, stop) = (
            Event::new(EventFlags::DEFAULT)?,
            Event::new(EventFlags::DEFAULT)?,
        );
        let mut times = Vec::new();
        for _ in 0..7 {
            // SAFETY: the kernel touches no memory.
            unsafe { launch!(module.calibrate_wait<<<1, 1, 0, stream>>>(20_000_000_u64))? };
            launch()?;
            start.record(stream)?;
            (0..count).try_for_each(|_| launch())?;
            stop.record(stream)?;
            stream.synchronize()?;
            times.push(f64::from(stop.elapsed_time_f32(&start)?) * 1e6 / f64::from(count));
        }
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    }
}

fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// `card`, with its rates and latencies as they are measured.
pub fn measure(card: Specification) -> Result<Specification> {
    let bench = Bench {
        module: Module::from_ptx(PTX, &[])?,
        stream: Stream::new(StreamFlags::DEFAULT, None)?,
    };
    let Bench { module, stream } = &bench;
    let zeros = DeviceBuffer::<u32>::zeroed(LARGE_WORDS)?;
    let end = DeviceBuffer::<u32>::zeroed(THREADS as usize)?;
    let floats = DeviceBuffer::<f32>::zeroed(LARGE_WORDS)?;
    let (half, quads) = (floats.index(LARGE_WORDS / 2..), LARGE_WORDS / 8);
    let (multiprocessors, blocks) = (card.multiprocessors, THREADS / BLOCK);
    // The largest power of two of words within a quarter of the L2 cache.
    let in_l2 = 1_u32 << (card.l2_bytes / 16).ilog2();

    // SAFETY: every mask is below its buffer's length, each output is separate from its input and has a
    // place for each thread, and the chases have blocks of 32.
    unsafe {
        let launch = bench.time(
            200,
            || launch!(module.calibrate_nothing<<<1, 32, 0, stream>>>()),
        )?;
        let net = |launch_one: &mut dyn FnMut() -> Result<()>| {
            Ok::<_, launch::Error>(bench.time(2, launch_one)? - launch)
        };
        let block = net(&mut || launch!(module.calibrate_nothing<<<1 << 20, 32, 0, stream>>>()))?
            / f64::from(1 << 20);
        let ghz =
            1e7 / net(&mut || launch!(module.calibrate_wait<<<1, 1, 0, stream>>>(10_000_000_u64)))?;

        let chase = |blocks: u32, words: u32, steps: u32| {
            let time = net(
                &mut || launch!(module.calibrate_chase<<<blocks, 32, 0, stream>>>(&zeros, words - 1, steps, &end)),
            )?;
            Ok::<_, launch::Error>(rounded(time * ghz / f64::from(steps) - CHASE_OVERHEAD[0]))
        };
        let part = 1 << (LARGE_WORDS as u32 / multiprocessors).ilog2();
        let shared = net(
            &mut || launch!(module.calibrate_chase_shared<<<1, 32, 0, stream>>>(100_000_u32, &end)),
        )?;
        let cycles = Cycles {
            shared: rounded(shared * ghz / 1e5 - CHASE_OVERHEAD[1]),
            l1: chase(1, 1 << 10, 100_000)?,
            l2: chase(1, in_l2, in_l2 / 32)?,
            memory: chase(multiprocessors, part, part / 32)?,
        };

        let from = floats.as_device_ptr();
        let copy = net(
            &mut || launch!(module.calibrate_copy<<<quads as u32 / BLOCK, BLOCK, 0, stream>>>(from, quads, &half)),
        )?;
        let (sweepers, rounds) = (8 * multiprocessors, 256_u32);
        let longs = DeviceBuffer::<u64>::zeroed(in_l2 as usize / 2)?;
        let sums = DeviceBuffer::<u64>::zeroed((sweepers * BLOCK) as usize)?;
        let sweep = net(
            &mut || launch!(module.calibrate_sweep<<<sweepers, BLOCK, 0, stream>>>(&longs, in_l2 / 2 - 1, rounds, &sums)),
        )?;

        let each_ns = |time: f64| rounded(f64::from(THREADS) / time);
        let gather = net(
            &mut || launch!(module.calibrate_gather<<<blocks, BLOCK, 0, stream>>>(&zeros, LARGE_WORDS as u32 - 1, &end)),
        )?;
        let scattered = Scattered {
            stores: each_ns(net(
                &mut || launch!(module.calibrate_scatter<<<blocks, BLOCK, 0, stream>>>(&end, in_l2 - 1)),
            )?),
            atomics: each_ns(net(
                &mut || launch!(module.calibrate_count<<<blocks, BLOCK, 0, stream>>>(&end, in_l2 - 1)),
            )?),
            misses: each_ns(gather),
        };
        let atomics = f64::from(4096 * BLOCK);
        let atomic =
            net(&mut || launch!(module.calibrate_count<<<4096, BLOCK, 0, stream>>>(&end, 0_u32)))?;
        let float_atomic =
            net(&mut || launch!(module.calibrate_sum<<<4096, BLOCK, 0, stream>>>(&floats, 0_u32)))?;

        Ok(Specification {
            clock_ghz: rounded(ghz),
            memory_gb_per_s: rounded(32.0 * quads as f64 / copy),
            l2_gb_per_s: rounded(8.0 * f64::from(sweepers * BLOCK * rounds) / sweep),
            cycles,
            scattered_per_ns: scattered,
            atomic_ns: rounded(atomic / atomics),
            float_atomic_ns: rounded(float_atomic / atomics),
            launch_us: rounded(launch / 1e3),
            block_ns: rounded(block),
            ..card
        })
    }
}
