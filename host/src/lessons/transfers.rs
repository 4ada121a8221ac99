//! How fast does data reach the device, and can the wait be hidden?

use std::time::{Duration, Instant};

use cust::event::{Event, EventFlags};
use cust::memory::{AsyncCopyDestination, DeviceSlice, LockedBuffer};
use cust::prelude::{CopyDestination, DeviceBuffer, Module, Stream};
use launch::{Result, launch};

const BLOCK: u32 = 256;
/// Odd, so that distinct inputs give distinct outputs.
pub const MULTIPLIER: u32 = 1_664_525;
/// How many pieces the array travels in.
const CHUNKS: usize = 16;

/// A copy of `values` in page-locked memory, which the device can reach by itself.
pub fn pinned(values: &[u32]) -> Result<LockedBuffer<u32>> {
    // SAFETY: the next line writes every element.
    let mut buffer = unsafe { LockedBuffer::uninitialized(values.len())? };
    buffer.copy_from_slice(values);
    Ok(buffer)
}

/// Copies `source` to the device, and from there to `back`. The calls are the same for a `Vec` and
/// for [`pinned`] memory.
pub fn round_trip(source: &[u32], back: &mut [u32]) -> Result<()> {
    let on_device = DeviceBuffer::from_slice(source)?;
    Ok(on_device.copy_to(back)?)
}

/// Copies `values` to the device, from there to a second buffer, and from that one back.
pub fn copy_on_device(values: &[u32]) -> Result<Vec<u32>> {
    let first = DeviceBuffer::from_slice(values)?;
    // SAFETY: the next line writes every element.
    let mut second = unsafe { DeviceBuffer::uninitialized(first.len())? };
    second.copy_from(&first)?;
    Ok(second.as_host_vec()?)
}

/// One launch, timed in three ways.
pub struct Clocks {
    pub by_events: Duration,
    /// By the host's clock, until the kernel had finished.
    pub finished: Duration,
    /// By the host's clock, until the launch had returned.
    pub queued: Duration,
}

/// Stirs `values`, and times the kernel.
pub fn stir_and_time(
    module: &Module,
    stream: &Stream,
    values: &[u32],
    rounds: u32,
) -> Result<(Vec<u32>, Clocks)> {
    let input = DeviceBuffer::from_slice(values)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let output = unsafe { DeviceBuffer::uninitialized(input.len())? };
    let start = Event::new(EventFlags::DEFAULT)?;
    let stop = Event::new(EventFlags::DEFAULT)?;

    // A kernel's first launch pays for loading it, so that one is not timed.
    // SAFETY: the two are separate and equally long, and no other stream knows of them.
    unsafe { launch_stir(module, stream, &input, &output, rounds)? };
    stream.synchronize()?;

    // An event is a marker in the stream. The device notes the time as it passes.
    let clock = Instant::now();
    start.record(stream)?;
    // SAFETY: as for the first launch.
    unsafe { launch_stir(module, stream, &input, &output, rounds)? };
    stop.record(stream)?;
    let queued = clock.elapsed();
    stop.synchronize()?;
    let clocks = Clocks {
        finished: clock.elapsed(),
        by_events: stop.elapsed(&start)?,
        queued,
    };
    Ok((output.as_host_vec()?, clocks))
}

/// Stirs `values` a chunk at a time, dealing the chunks out to `streams`.
pub fn stir_in_chunks(
    module: &Module,
    streams: &[Stream],
    values: &[u32],
    rounds: u32,
) -> Result<LockedBuffer<u32>> {
    let mut pipeline = Pipeline::new(values)?;
    pipeline.run(module, streams, rounds)?;
    Ok(pipeline.back)
}

/// The four places that a chunk passes through, in order.
pub struct Pipeline {
    source: LockedBuffer<u32>,
    input: DeviceBuffer<u32>,
    output: DeviceBuffer<u32>,
    back: LockedBuffer<u32>,
}

impl Pipeline {
    /// Only a copy of pinned memory is sure to leave the host free to queue more.
    pub fn new(values: &[u32]) -> Result<Self> {
        Ok(Self {
            source: pinned(values)?,
            // SAFETY: each chunk is uploaded before its kernel reads it.
            input: unsafe { DeviceBuffer::uninitialized(values.len())? },
            // SAFETY: each chunk's kernel writes it before it is downloaded.
            output: unsafe { DeviceBuffer::uninitialized(values.len())? },
            back: pinned(&vec![0; values.len()])?,
        })
    }

    /// Queues every chunk's upload, kernel and download, and then waits for them all.
    pub fn run(&mut self, module: &Module, streams: &[Stream], rounds: u32) -> Result<()> {
        assert!(!streams.is_empty());
        let Self { source, back, .. } = self;
        let n = source.len();
        let length = n.div_ceil(CHUNKS).max(1);
        for (first, stream) in (0..n).step_by(length).zip(streams.iter().cycle()) {
            let chunk = first..n.min(first + length);
            let mut input = self.input.index(chunk.clone());
            let output = self.output.index(chunk.clone());
            // SAFETY: chunks do not overlap, and a chunk's three steps share a stream, which keeps
            // them in order. The host leaves all four buffers alone until it has waited, below.
            unsafe {
                input.async_copy_from(&source[chunk.clone()], stream)?;
                launch_stir(module, stream, &input, &output, rounds)?;
                output.async_copy_to(&mut back[chunk], stream)?;
            }
        }
        Ok(streams.iter().try_for_each(Stream::synchronize)?)
    }
}

/// Queues `rounds` steps of x ← x · [`MULTIPLIER`] + 1 for each element, and does not wait.
///
/// # Safety
///
/// `input` and `output` must be separate and equally long. They must stay allocated, and other
/// streams must leave them alone, until the kernel has finished.
unsafe fn launch_stir(
    module: &Module,
    stream: &Stream,
    input: &DeviceSlice<u32>,
    output: &DeviceSlice<u32>,
    rounds: u32,
) -> Result<()> {
    let kernel = module.get_function("transfers_stir")?;
    let grid = (input.len() as u32).div_ceil(BLOCK);
    // SAFETY: the launch is one-dimensional, and the caller answers for the buffers.
    unsafe { launch!(kernel<<<grid, BLOCK, 0, stream>>>(input, output, MULTIPLIER, rounds)) }
}
