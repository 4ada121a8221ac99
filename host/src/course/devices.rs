//! What is in this machine?

use clap::{Args, ValueEnum};
use cust::device::DeviceAttribute as Attribute;
use cust::prelude::{Context, Device, Module, Stream, StreamFlags};
use launch::launch;

use crate::poison::poisoned;
use crate::{Lab, Lesson, Result, Run, format, verify};

const PTX: &str = include_str!("../../../kernels/ptx/devices.ptx");

#[derive(Args)]
pub struct Devices {}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Variant {
    /// Ask the driver about each device, then run a kernel on it
    Properties,
}

impl Lesson for Devices {
    const NAME: &str = "devices";
    const QUESTION: &str = "What is in this machine?";
    type Variant = Variant;

    fn run(&self, lab: &mut Lab<Variant>) -> Result<()> {
        for variant in lab.variants() {
            for device in Device::devices()? {
                let device = device?;
                let name = format!("device {}", device.as_raw());

                // Choosing a device means making its context current. Modules, streams and memory
                // all belong to the context that was current when they were made.
                let opened = Context::new(device)
                    .and_then(|context| Ok((Module::from_ptx(PTX, &[])?, context)));
                let (_context, module) = match opened {
                    Ok((module, context)) => (context, module),
                    Err(error) => {
                        lab.skip(
                            variant,
                            format!("{name} cannot be used: {}", launch::Error::from(error)),
                        );
                        continue;
                    }
                };
                let stream = Stream::new(StreamFlags::DEFAULT, None)?;

                let warp_size = poisoned::<u32>(1)?;
                // SAFETY: one thread writes one `u32`, and `warp_size` holds one.
                let time = lab.time(&stream, || unsafe {
                    launch!(module.devices_warp_size<<<1, 1, 0, stream>>>(warp_size.as_device_ptr()))
                })?;

                let expected = device.get_attribute(Attribute::WarpSize)? as u32;
                let verdict = verify::exact(&warp_size.as_host_vec()?, &[expected]);
                describe(device, lab.record(variant, time, verdict).case(name))?;
            }
        }

        lab.remark(format!(
            "Devices found: {}. Choose one with --device gpu:N. A block runs on one \
             multiprocessor, so a grid needs several blocks for each to keep the device busy.",
            Device::num_devices()?
        ));
        Ok(())
    }
}

fn describe(device: Device, run: &mut Run) -> Result<()> {
    let get = |attribute| device.get_attribute(attribute).map(|value| value as usize);
    let count = |attribute| get(attribute).map(format::count);
    let bytes = |attribute| get(attribute).map(format::bytes);
    let extents = |x, y, z| -> Result<String> { Ok([count(x)?, count(y)?, count(z)?].join(" x ")) };
    let (major, minor) = (
        get(Attribute::ComputeCapabilityMajor)?,
        get(Attribute::ComputeCapabilityMinor)?,
    );

    run.detail("name", device.name()?)
        .detail("compute capability", format!("{major}.{minor}"))
        .detail("multiprocessors", count(Attribute::MultiprocessorCount)?)
        .detail(
            "clock",
            format!("{} MHz", get(Attribute::ClockRate)? / 1000),
        )
        .detail("global memory", format::bytes(device.total_memory()?))
        .detail("constant memory", bytes(Attribute::TotalConstantMemory)?)
        .detail(
            "shared memory per block",
            bytes(Attribute::MaxSharedMemoryPerBlock)?,
        )
        .detail(
            "registers per block",
            count(Attribute::MaxRegistersPerBlock)?,
        )
        .detail("threads per warp", count(Attribute::WarpSize)?)
        .detail("threads per block", count(Attribute::MaxThreadsPerBlock)?)
        .detail(
            "threads per multiprocessor",
            count(Attribute::MaxThreadsPerMultiprocessor)?,
        )
        .detail(
            "largest block",
            extents(
                Attribute::MaxBlockDimX,
                Attribute::MaxBlockDimY,
                Attribute::MaxBlockDimZ,
            )?,
        )
        .detail(
            "largest grid",
            extents(
                Attribute::MaxGridDimX,
                Attribute::MaxGridDimY,
                Attribute::MaxGridDimZ,
            )?,
        )
        .detail(
            "concurrent kernels",
            if get(Attribute::ConcurrentKernels)? == 0 {
                "no"
            } else {
                "yes"
            },
        );
    Ok(())
}
