//! How do several devices share one job?

use clap::{Args, ValueEnum};
use cust::context::CurrentContext;
use cust::device::DeviceAttribute;
use cust::prelude::{Context, Device, DeviceBuffer, Module, Stream, StreamFlags};
use kernels::multi_device::BLOCK;
use launch::launch;

use crate::poison::poisoned;
use crate::verify::{Tolerance, Verdict};
use crate::{Lab, Lesson, Result, Size, format, input, verify};

const PTX: &str = include_str!("../../../kernels/ptx/multi_device.ptx");

/// Enough blocks of [`BLOCK`] threads to fill a multiprocessor.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 8;
/// The rounding error allowed for each product. A typical product is 0.25.
const ERROR_PER_TERM: f64 = 1e-13;

#[derive(Args)]
pub struct MultiDevice {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// The whole dot product on the first device
    OneDevice,
    /// A piece for each device, waiting for one before starting the next
    InTurn,
    /// Start every device, and only then wait
    Together,
}

impl Lesson for MultiDevice {
    const NAME: &str = "multi-device";
    const QUESTION: &str = "How do several devices share one job?";
    const SIZE: Size = Size::Elements {
        gpu: 1 << 26,
        sim: 1 << 21,
    };
    const SIMULATED_DEVICES: u32 = 4;
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        let n = lab.size();
        lab.require_memory(2 * n * size_of::<f32>())?;

        let (a, b) = (input::floats(n, 1), input::floats(n, 2));
        let expected = lab.reference(|| dot_on_cpu(&a, &b));

        // Each device has a context of its own. Calls go to whichever is current.
        let mut contexts = vec![open(Device::get_device(0)?)?];
        for device in Device::devices()?.skip(1) {
            let device = device?;
            match open(device) {
                Ok(context) => contexts.push(context),
                Err(error) => {
                    lab.remark(format!("Device {} is left out: {error}", device.as_raw()))
                }
            }
        }

        for variant in lab.variants() {
            let devices = if variant == Variant::OneDevice {
                1
            } else {
                contexts.len()
            };
            let length = n.div_ceil(devices);
            let pieces = a.chunks(length).zip(b.chunks(length)).zip(&contexts);
            let pieces = pieces.map(|((a, b), context)| Piece::upload(context, a, b));
            let pieces: Vec<Piece> = pieces.collect::<Result<_>>()?;

            // Events of different devices cannot be compared, so this takes the host's clock.
            let mut dot = 0.0;
            let time = lab.time_on_host(|| {
                dot = 0.0;
                if variant == Variant::Together {
                    pieces.iter().try_for_each(Piece::start)?;
                    for piece in &pieces {
                        dot += piece.finish()?;
                    }
                } else {
                    for piece in &pieces {
                        piece.start()?;
                        dot += piece.finish()?;
                    }
                }
                Ok(())
            })?;

            lab.record(variant, time, check(dot, expected, n))
                .column("devices", pieces.len())
                .column("largest piece", format::count(length))
                .real_answer(dot);
        }
        CurrentContext::set_current(&contexts[0])?;

        lab.remark(
            "Each device has its own context, module, stream and memory, and the kernel knows of no \
             other. A launch does not wait, so one host thread can keep them all busy.",
        );
        lab.remark_on_times(
            if contexts.len() == 1 {
                "With one device, the three variants do the same thing. To see the work split, add \
                 --device sim."
            } else {
                "Only `together` has the devices working at once. Their pieces are equal, so the \
                 slowest sets the time."
            },
            "docs/course/5-performance.md",
        );
        Ok(())
    }
}

/// The device's context, if it can run the kernel.
fn open(device: Device) -> Result<Context> {
    let context = Context::new(device)?;
    Module::from_ptx(PTX, &[])?;
    Ok(context)
}

/// One device's part of the job. All of it belongs to `context`, and works only there.
struct Piece<'a> {
    context: &'a Context,
    module: Module,
    stream: Stream,
    a: DeviceBuffer<f32>,
    b: DeviceBuffer<f32>,
    partials: DeviceBuffer<f64>,
}

impl<'a> Piece<'a> {
    fn upload(context: &'a Context, a: &[f32], b: &[f32]) -> Result<Self> {
        CurrentContext::set_current(context)?;
        let multiprocessors =
            CurrentContext::get_device()?.get_attribute(DeviceAttribute::MultiprocessorCount)?;
        let blocks = multiprocessors as u32 * BLOCKS_PER_MULTIPROCESSOR;
        Ok(Self {
            context,
            module: Module::from_ptx(PTX, &[])?,
            stream: Stream::new(StreamFlags::DEFAULT, None)?,
            a: DeviceBuffer::from_slice(a)?,
            b: DeviceBuffer::from_slice(b)?,
            partials: poisoned(blocks.min((a.len() as u32).div_ceil(BLOCK)) as usize)?,
        })
    }

    /// Queues the kernel, and returns at once.
    fn start(&self) -> launch::Result<()> {
        CurrentContext::set_current(self.context)?;
        let Self { module, stream, .. } = self;
        let grid = self.partials.len() as u32;
        // SAFETY: the blocks are rows of `BLOCK` threads, and each has its own partial sum.
        unsafe {
            launch!(module.multi_device_dot<<<grid, BLOCK, 0, stream>>>(
                self.a.as_device_ptr(), self.a.len(),
                self.b.as_device_ptr(), self.b.len(),
                self.partials.as_device_ptr(),
            ))
        }
    }

    /// Waits for the kernel, and adds up its blocks' sums.
    fn finish(&self) -> launch::Result<f64> {
        CurrentContext::set_current(self.context)?;
        self.stream.synchronize()?;
        Ok(self.partials.as_host_vec()?.iter().sum())
    }
}

impl Drop for Piece<'_> {
    /// The fields are freed next, and that too must happen in their own context.
    fn drop(&mut self) {
        let _ = CurrentContext::set_current(self.context);
    }
}

fn dot_on_cpu(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b)| f64::from(a) * f64::from(b);
    a.iter().zip(b).map(product).sum()
}

/// Terms of both signs can cancel, so the tolerance follows their number and not their sum.
fn check(dot: f64, expected: f64, terms: usize) -> Verdict {
    let tolerance = Tolerance {
        relative: 0.0,
        absolute: ERROR_PER_TERM * terms as f64,
    };
    verify::close(&[dot], &[expected], tolerance)
}

#[cfg(test)]
mod tests {
    use super::{check, dot_on_cpu, input};

    #[test]
    fn the_rule_allows_any_cut_and_notices_a_term_lost_at_it() {
        const N: usize = 100_000;
        let (a, b) = (input::floats(N, 1), input::floats(N, 2));
        let whole = dot_on_cpu(&a, &b);
        let cut =
            |end, start| dot_on_cpu(&a[..end], &b[..end]) + dot_on_cpu(&a[start..], &b[start..]);
        assert!(check(cut(333, 333), whole, N).is_right());
        assert!(!check(cut(333, 334), whole, N).is_right());
        assert!(!check(f64::NAN, whole, N).is_right());
    }
}
