//! The device that lessons run on, with its context and its peak rates.

use cust::CudaFlags;
use cust::context::Context;
use cust::device::{Device, DeviceAttribute};
use driver::{Choice, Kind};

use crate::error::Result;

/// The chosen device. Its context is current for as long as this lives.
pub struct Card {
    pub kind: Kind,
    pub name: String,
    /// Which device this is, and why it was chosen.
    pub choice: String,
    /// Absent on the simulator, whose rates must not pass for a GPU's.
    pub peak: Option<Peak>,
    _context: Context,
}

/// What the hardware could do at best, in a second.
#[derive(Clone, Copy)]
pub struct Peak {
    pub bytes: f64,
    pub f32_operations: f64,
    pub f64_operations: f64,
}

impl Card {
    pub fn open(choice: Choice) -> Result<Self> {
        let selection = driver::select(choice)?;
        cust::init(CudaFlags::empty())?;
        let device = Device::get_device(0)?;
        Ok(Self {
            kind: selection.kind(),
            name: device.name()?,
            choice: selection.to_string(),
            peak: (selection.kind() == Kind::Gpu)
                .then(|| Peak::of(device))
                .transpose()?,
            _context: Context::new(device)?,
        })
    }

    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            Kind::Gpu => "gpu",
            Kind::Sim => "sim",
        }
    }
}

impl Peak {
    fn of(device: Device) -> Result<Self> {
        let get = |attribute| device.get_attribute(attribute);
        let capability = (
            get(DeviceAttribute::ComputeCapabilityMajor)?,
            get(DeviceAttribute::ComputeCapabilityMinor)?,
        );
        let f32_lanes = match capability {
            (6, 0) | (7, _) | (8, 0) => 64.0,
            _ => 128.0,
        };
        let get = |attribute| get(attribute).map(f64::from);
        let hertz = |attribute| get(attribute).map(|kilohertz| kilohertz * 1e3);
        // Memory transfers twice a cycle, and a fused multiply-add counts as two operations.
        let bytes = 2.0
            * hertz(DeviceAttribute::MemoryClockRate)?
            * get(DeviceAttribute::GlobalMemoryBusWidth)?
            / 8.0;
        let f32_operations = 2.0
            * hertz(DeviceAttribute::ClockRate)?
            * get(DeviceAttribute::MultiprocessorCount)?
            * f32_lanes;
        let f64_operations =
            f32_operations / get(DeviceAttribute::SingleToDoublePrecisionPerfRatio)?;
        Ok(Self {
            bytes,
            f32_operations,
            f64_operations,
        })
    }
}
