//! Runs [`lessons::transfers`](crate::lessons::transfers).

use std::time::Instant;

use clap::{Args, ValueEnum};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream, StreamFlags};

use crate::lessons::transfers::{
    MULTIPLIER, Pipeline, copy_on_device, pinned, round_trip, stir_and_time, stir_in_chunks,
};
use crate::{Lab, Lesson, Result, Size, Time, format, input, parse, verify};

const PTX: &str = include_str!("../../../kernels/ptx/transfers.ptx");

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
    const IS_ESTIMATED: bool = false;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        // Two arrays on the device, and the room for a third stands for the host's pinned copies.
        lab.require_memory(3 * n * size_of::<u32>())?;
        let rounds = self.rounds.unwrap_or(lab.default_for_device(1000, 16));

        let values = input::words(n, 1);
        let job = Job {
            module: Module::from_ptx(PTX, &[])?,
            rounds: rounds as u32,
            values: &values,
            stirred: course_cpu::transfers::stir(&values, MULTIPLIER, rounds as u32),
        };

        for variant in lab.variants() {
            match variant {
                Variant::Pageable => cross_the_bus(lab, variant, &values, &mut vec![0; n])?,
                Variant::Pinned => {
                    cross_the_bus(lab, variant, &pinned(&values)?, &mut pinned(&vec![0; n])?)?;
                }
                Variant::OnDevice => stay_on_device(lab, &values)?,
                Variant::Clocks => job.compare_clocks(lab)?,
                Variant::OneStream => job.pipeline(lab, variant, 1)?,
                Variant::Overlapped => job.pipeline(lab, variant, STREAMS)?,
            }
        }

        lab.remark_always(
            "The driver passes pageable memory through a pinned buffer of its own, and pinning \
             yours saves that copy. Either is far slower than the device's own memory. A launch \
             returns at once, so a host clock that does not wait times only the queueing. Work on \
             one stream runs in order; on several, copies each way and a kernel can run together.",
        );
        if lab.default_for_device(false, true) {
            lab.remark(
                "The simulator has no bus and overlaps nothing, so copies have no estimate. For each \
                 row's time on a GPU, see docs/course/5-performance/transfers.md, in Warplab's repository.",
            );
        }
        Ok(())
    }
}

/// Adds a row for each way of a round trip.
fn cross_the_bus(
    lab: &mut Lab<Variant>,
    variant: Variant,
    source: &[u32],
    back: &mut [u32],
) -> Result<()> {
    round_trip(source, back)?;
    let verdicts = [verify::exact(back, source), verify::exact(back, source)];

    let mut on_device = DeviceBuffer::zeroed(source.len())?;
    let upload = lab.time_on_host(|| Ok(on_device.copy_from(source)?))?;
    let download = lab.time_on_host(|| Ok(on_device.copy_to(back)?))?;

    let rows = [("to device", upload), ("to host", download)];
    for ((direction, time), verdict) in rows.into_iter().zip(verdicts) {
        // Not `.bytes`: the peak that it compares with is the memory's, and this is the bus.
        let rate = size_of_val(source) as f64 / time.seconds();
        lab.record(variant, time, verdict)
            .case(direction)
            .gpu_column("GB/s", format::measurement(rate / 1e9));
    }
    Ok(())
}

fn stay_on_device(lab: &mut Lab<Variant>, values: &[u32]) -> Result<()> {
    let verdict = verify::exact(&copy_on_device(values)?, values);
    let source = DeviceBuffer::from_slice(values)?;
    let mut copy = DeviceBuffer::zeroed(values.len())?;
    let time = lab.time_on_host(|| Ok(copy.copy_from(&source)?))?;

    // The device's memory sees each byte twice: once read, and once written.
    lab.record(Variant::OnDevice, time, verdict)
        .bytes(2 * size_of_val(values));
    Ok(())
}

/// The kernel, its input, and what it should make of that.
struct Job<'a> {
    module: Module,
    rounds: u32,
    values: &'a [u32],
    stirred: Vec<u32>,
}

impl Job<'_> {
    fn compare_clocks(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let (output, clocks) = stir_and_time(&self.module, &stream, self.values, self.rounds)?;
        for (case, time) in [
            ("events", clocks.by_events),
            ("host, waiting", clocks.finished),
            ("host, not waiting", clocks.queued),
        ] {
            let verdict = verify::exact(&output, &self.stirred);
            lab.record(Variant::Clocks, Time(time), verdict).case(case);
        }
        Ok(())
    }

    fn pipeline(&self, lab: &mut Lab<Variant>, variant: Variant, streams: usize) -> Result<()> {
        let streams = (0..streams).map(|_| Ok(Stream::new(StreamFlags::DEFAULT, None)?));
        let streams: Vec<Stream> = streams.collect::<Result<_>>()?;

        let started = Instant::now();
        let back = stir_in_chunks(&self.module, &streams, self.values, self.rounds)?;
        let with_allocation = Time(started.elapsed());
        let verdict = verify::exact(&back, &self.stirred);
        drop(back);

        let alone = lab.on_a_gpu(|lab| {
            let mut pipeline = Pipeline::new(self.values)?;
            lab.time_on_host(|| pipeline.run(&self.module, &streams, self.rounds))
        })?;
        lab.record(variant, alone.unwrap_or(with_allocation), verdict);
        Ok(())
    }
}
