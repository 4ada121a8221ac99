//! How fast does data reach the device, and can the wait be hidden?

use std::time::Instant;

use clap::{Args, ValueEnum};
use cust::event::{Event, EventFlags};
use cust::memory::{AsyncCopyDestination, DeviceSlice, LockedBuffer};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Size, Time, format, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/transfers.ptx");

const BLOCK: u32 = 256;
/// Odd, so that distinct inputs give distinct outputs.
const MULTIPLIER: u32 = 1_664_525;
/// How many pieces the array travels in.
const CHUNKS: usize = 16;
/// Enough for an upload, a kernel and a download to be under way at once, with one more queued.
const STREAMS: usize = 4;

#[derive(Args)]
pub struct Transfers {
    /// The kernel's steps for each element [default: 1,000 on a GPU, 16 on the simulator]
    #[arg(long, value_parser = parse::count(1..=10_000))]
    rounds: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Copy from and to an ordinary `Vec`
    Pageable,
    /// Copy from and to page-locked memory, which the device can reach by itself
    Pinned,
    /// Copy from one device buffer to another
    OnDevice,
    /// Time one kernel by events, and by the host's clock
    Clocks,
    /// Upload, compute and download 16 chunks, all on one stream
    OneStream,
    /// Deal the same chunks out to four streams
    Overlapped,
}

impl Lesson for Transfers {
    const NAME: &str = "transfers";
    const QUESTION: &str = "How fast does data reach the device, and can the wait be hidden?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 20,
    };
    const EXAMPLE: Option<&str> = Some("--rounds 100");
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        // Two arrays on the device, and the room for a third stands for the host's pinned copies.
        lab.require_memory(3 * n * size_of::<u32>())?;
        let rounds = self.rounds.unwrap_or(lab.default_for_device(1000, 16));
        lab.require_time(&[n, rounds], "a smaller --size or fewer --rounds")?;

        let values = input::words(n, 1);
        let stir = Stir {
            module: Module::from_ptx(PTX, &[])?,
            rounds: rounds as u32,
        };
        let stirred = stir.on_cpu(&values);

        for variant in lab.variants() {
            match variant {
                Variant::Pageable => round_trip(lab, variant, &values, &mut vec![0; n])?,
                Variant::Pinned => {
                    let source = LockedBuffer::from_slice(&values)?;
                    round_trip(lab, variant, &source, &mut LockedBuffer::new(&0, n)?)?;
                }
                Variant::OnDevice => copy_on_device(lab, &values)?,
                Variant::Clocks => compare_clocks(lab, &stir, &values, &stirred)?,
                Variant::OneStream | Variant::Overlapped => {
                    pipeline(lab, variant, &stir, &values, &stirred)?;
                }
            }
        }

        lab.remark_on_times(
            "The driver passes pageable memory through a pinned buffer of its own, and pinning \
             yours saves that copy. Either is far slower than the device's own memory. A launch \
             returns at once, so a host clock that does not wait times only the queueing. Work on \
             one stream runs in order; on several, copies each way and a kernel can run together.",
            "docs/course/5-performance.md",
        );
        Ok(())
    }
}

/// Copies `source` to the device, and from there to `back`.
fn round_trip(
    lab: &mut Lab<Variant>,
    variant: Variant,
    source: &[u32],
    back: &mut [u32],
) -> Result<()> {
    let mut on_device = poisoned::<u32>(source.len())?;
    poison_on_host(back)?;

    let upload = lab.time_on_host(|| Ok(on_device.copy_from(source)?))?;
    let download = lab.time_on_host(|| Ok(on_device.copy_to(back)?))?;

    for (direction, time) in [("to device", upload), ("to host", download)] {
        // Not `.bytes`: the peak that it compares with is the memory's, and this is the bus.
        let rate = size_of_val(source) as f64 / time.seconds();
        lab.record(variant, time, verify::exact(back, source))
            .case(direction)
            .gpu_column("GB/s", format::measurement(rate / 1e9));
    }
    Ok(())
}

fn copy_on_device(lab: &mut Lab<Variant>, values: &[u32]) -> Result<()> {
    let source = DeviceBuffer::from_slice(values)?;
    let mut copy = poisoned::<u32>(values.len())?;
    let time = lab.time_on_host(|| Ok(copy.copy_from(&source)?))?;

    // The device's memory sees each byte twice: once read, and once written.
    let verdict = verify::exact(&copy.as_host_vec()?, values);
    lab.record(Variant::OnDevice, time, verdict)
        .bytes(2 * size_of_val(values));
    Ok(())
}

/// Times one launch in three ways. This is what the other lessons' stopwatch does for them.
fn compare_clocks(
    lab: &mut Lab<Variant>,
    stir: &Stir,
    values: &[u32],
    expected: &[u32],
) -> Result<()> {
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let input = DeviceBuffer::from_slice(values)?;
    let output = poisoned::<u32>(values.len())?;
    let start = Event::new(EventFlags::DEFAULT)?;
    let stop = Event::new(EventFlags::DEFAULT)?;

    // A kernel's first launch pays for loading it, so that one is not timed.
    // SAFETY: the two are separate and equally long, and outlive the wait that follows.
    unsafe { stir.launch(&input, &output, &stream)? };
    stream.synchronize()?;

    // An event is a marker in the stream. The device notes the time as it passes.
    let clock = Instant::now();
    start.record(&stream)?;
    // SAFETY: as for the first launch.
    unsafe { stir.launch(&input, &output, &stream)? };
    stop.record(&stream)?;
    let queued = clock.elapsed();
    stop.synchronize()?;
    let finished = clock.elapsed();
    let by_events = stop.elapsed(&start)?;

    let output = output.as_host_vec()?;
    for (case, time) in [
        ("events", by_events),
        ("host, waiting", finished),
        ("host, not waiting", queued),
    ] {
        lab.record(
            Variant::Clocks,
            Time(time),
            verify::exact(&output, expected),
        )
        .case(case);
    }
    Ok(())
}

/// Sends the array through the kernel and back, a chunk at a time.
fn pipeline(
    lab: &mut Lab<Variant>,
    variant: Variant,
    stir: &Stir,
    values: &[u32],
    expected: &[u32],
) -> Result<()> {
    let n = values.len();
    let count = if variant == Variant::Overlapped {
        STREAMS
    } else {
        1
    };
    let streams = (0..count).map(|_| Ok(Stream::new(StreamFlags::DEFAULT, None)?));
    let streams: Vec<Stream> = streams.collect::<Result<_>>()?;

    // Only a copy of pinned memory is sure to leave the host free to queue more.
    let source = LockedBuffer::from_slice(values)?;
    let mut back = LockedBuffer::new(&0, n)?;
    poison_on_host(&mut back)?;
    let (input, output) = (poisoned::<u32>(n)?, poisoned::<u32>(n)?);

    let length = n.div_ceil(CHUNKS);
    let time = lab.time_on_host(|| {
        for (first, stream) in (0..n).step_by(length).zip(streams.iter().cycle()) {
            let chunk = first..n.min(first + length);
            let (mut input, output) = (input.index(chunk.clone()), output.index(chunk.clone()));
            // SAFETY: chunks do not overlap, and a chunk's three steps share a stream, which keeps
            // them in order. The host leaves all four buffers alone until it has waited, below.
            unsafe {
                input.async_copy_from(&source[chunk.clone()], stream)?;
                stir.launch(&input, &output, stream)?;
                output.async_copy_to(&mut back[chunk], stream)?;
            }
        }
        Ok(streams.iter().try_for_each(Stream::synchronize)?)
    })?;

    lab.record(variant, time, verify::exact(&back, expected));
    Ok(())
}

/// So that a download which never arrives is noticed.
fn poison_on_host(values: &mut [u32]) -> Result<()> {
    Ok(poisoned::<u32>(values.len())?.copy_to(values)?)
}

/// The kernel, and how long it is to work on each element.
struct Stir {
    module: Module,
    rounds: u32,
}

impl Stir {
    /// Queues the kernel, and does not wait for it.
    ///
    /// # Safety
    ///
    /// `input` and `output` must be separate and equally long. They must stay allocated, and other
    /// streams must leave them alone, until the kernel has finished.
    unsafe fn launch(
        &self,
        input: &DeviceSlice<u32>,
        output: &DeviceSlice<u32>,
        stream: &Stream,
    ) -> launch::Result<()> {
        let (module, grid) = (&self.module, (input.len() as u32).div_ceil(BLOCK));
        // SAFETY: the launch is one-dimensional, and the caller answers for the buffers.
        unsafe {
            launch!(module.transfers_stir<<<grid, BLOCK, 0, stream>>>(
                input.as_device_ptr(), input.len(), output.as_device_ptr(), MULTIPLIER, self.rounds,
            ))
        }
    }

    /// Any number of rounds comes to a single x ← x · scale + shift, so the CPU takes that short
    /// cut. Its time would be no fair comparison, and is not shown.
    fn on_cpu(&self, values: &[u32]) -> Vec<u32> {
        let powers = (0..self.rounds).map(|power| MULTIPLIER.wrapping_pow(power));
        let shift = powers.fold(0, u32::wrapping_add);
        let scale = MULTIPLIER.wrapping_pow(self.rounds);
        let stir = |x: &u32| x.wrapping_mul(scale).wrapping_add(shift);
        values.iter().map(stir).collect()
    }
}
