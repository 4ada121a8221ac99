//! Missing barriers, guards and events. The result may well be right, so it takes `--check` to
//! catch them.

use clap::{Args, ValueEnum};
use cust::event::{Event, EventFlags};
use cust::memory::{AsyncCopyDestination, LockedBuffer};
use cust::prelude::{DeviceBuffer, Module, Stream, StreamFlags};
use cust::stream::StreamWaitEventFlags;
use host::poison::poisoned;
use host::verify::Tolerance;
use host::{Lab, Lesson, Result, input, verify};
use launch::launch;

use crate::grids::{SIDE, TILE, square};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/hazards.ptx"));

#[derive(Args)]
pub struct Tiles {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Tiling {
    Correct,
    OneBarrier,
    Unguarded,
}

impl Lesson for Tiles {
    const NAME: &str = "tiles";
    const QUESTION: &str = "What can go wrong when tiles of 16 square a matrix of 20?";
    type Variant = Tiling;
    const FAULTY: &[Tiling] = &[Tiling::OneBarrier, Tiling::Unguarded];

    fn run(&self, lab: &mut Lab<Tiling>) -> Result<()> {
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        let values = input::floats(SIDE * SIDE, 1);
        let tiles = (SIDE as u32).div_ceil(TILE);
        for variant in lab.variants() {
            let (limit, barriers) = match variant {
                Tiling::Correct => (SIDE, 2_u32),
                Tiling::OneBarrier => (SIDE, 1),
                Tiling::Unguarded => (usize::MAX, 2),
            };
            let input = DeviceBuffer::from_slice(&values)?;
            let output = poisoned::<f32>(values.len())?;
            // SAFETY: the launch shape and the sizes are what the kernel asks for. The faulty
            // variants write nothing but their own tiles and output.
            let time = lab.time_once(&stream, || unsafe {
                launch!(module.square_tiled<<<(tiles, tiles), (TILE, TILE), 0, stream>>>(
                    input.as_device_ptr(), output.as_device_ptr(), SIDE, limit, barriers,
                ))
            })?;
            let tolerance = Tolerance {
                relative: 0.0,
                absolute: 1e-5,
            };
            let verdict = verify::close(&output.as_host_vec()?, &square(&values), tolerance);
            lab.record(variant, time, verdict);
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Scan {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scanning {
    Correct,
    OneBarrier,
}

impl Lesson for Scan {
    const NAME: &str = "scan";
    const QUESTION: &str = "Can the threads of one warp race?";
    type Variant = Scanning;
    const FAULTY: &[Scanning] = &[Scanning::OneBarrier];

    fn run(&self, lab: &mut Lab<Scanning>) -> Result<()> {
        let module = Module::from_ptx(PTX, &[])?;
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        for variant in lab.variants() {
            let barriers: u32 = if variant == Scanning::Correct { 2 } else { 1 };
            let data = DeviceBuffer::from_slice(&[3_u32, 1, 4, 1, 5, 9, 2, 6])?;
            // SAFETY: there is one thread for each of the 8 values.
            let time = lab.time_once(&stream, || unsafe {
                launch!(module.scan_in_place<<<1, 8, 0, stream>>>(data.as_device_ptr(), barriers))
            })?;
            let verdict = verify::exact(&data.as_host_vec()?, &[3, 4, 8, 9, 14, 23, 25, 31]);
            lab.record(variant, time, verdict);
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Streams {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Waiting {
    Correct,
    NoEvent,
}

impl Lesson for Streams {
    const NAME: &str = "streams";
    const QUESTION: &str = "Does a kernel wait for an upload on another stream?";
    type Variant = Waiting;
    const FAULTY: &[Waiting] = &[Waiting::NoEvent];

    fn run(&self, lab: &mut Lab<Waiting>) -> Result<()> {
        let module = Module::from_ptx(crate::PTX, &[])?;
        let uploads = Stream::new(StreamFlags::DEFAULT, None)?;
        let kernels = Stream::new(StreamFlags::DEFAULT, None)?;
        let values = LockedBuffer::from_slice(&input::floats(32, 1))?;
        let expected: Vec<f32> = values.iter().map(|value| 3.0 * value).collect();
        for variant in lab.variants() {
            let mut input = poisoned::<f32>(values.len())?;
            let output = poisoned::<f32>(values.len())?;
            let time = lab.time_on_host(|| {
                // SAFETY: both buffers outlive the copy, since timing waits for the device.
                unsafe { input.async_copy_from(&values, &uploads)? };
                if variant == Waiting::Correct {
                    let uploaded = Event::new(EventFlags::DISABLE_TIMING)?;
                    uploaded.record(&uploads)?;
                    kernels.wait_event(uploaded, StreamWaitEventFlags::DEFAULT)?;
                }
                // SAFETY: the output is as long as the input.
                unsafe {
                    launch!(module.scale<<<1, 32, 0, kernels>>>(
                        input.as_device_ptr(), input.len(), output.as_device_ptr(), 3_f32,
                    ))
                }
            })?;
            let verdict = verify::exact(&output.as_host_vec()?, &expected);
            lab.record(variant, time, verdict);
        }
        Ok(())
    }
}
