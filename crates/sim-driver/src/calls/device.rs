//! Start-up, error texts and devices.

use std::ffi::{CStr, c_char};

use cuda_api::{Status, status};
use simulator::memory::Pool;

use super::attributes;
use crate::error::{Error, Result, require, require_flags};
use crate::objects::new_handle;
use crate::pointer::Pointer;
use crate::state::{Device, Driver};

/// CUDA 13.0.
const DRIVER_VERSION: i32 = 13_000;

fn write_static(out: Pointer<*const c_char>, text: Option<&'static CStr>) -> Result {
    out.write(text.map_or(std::ptr::null(), CStr::as_ptr))?;
    require(text.is_some(), "the driver has no status with that number")
}

impl Driver {
    pub fn cuInit(&mut self, flags: u32) -> Result {
        require_flags(flags, 0)?;
        if self.devices.is_empty() {
            if let Some(error) = &self.wrong_settings {
                return Err(Error::invalid(error));
            }
            let device = |_| Device {
                pool: Pool::new(self.settings.memory_bytes),
                primary: new_handle(),
                primary_users: 0,
                primary_flags: 0,
            };
            self.devices = (0..self.settings.devices).map(device).collect();
        }
        if self.devices.is_empty() {
            Err(Error::new(
                status::NO_DEVICE,
                "the simulator has been told to present no devices",
            ))
        } else {
            Ok(())
        }
    }

    pub fn cuDriverGetVersion(&mut self, version: Pointer<i32>) -> Result {
        version.write(DRIVER_VERSION)
    }

    pub fn cuGetErrorName(&mut self, status: Status, name: Pointer<*const c_char>) -> Result {
        write_static(name, status::name(status))
    }

    pub fn cuGetErrorString(&mut self, status: Status, text: Pointer<*const c_char>) -> Result {
        write_static(text, status::description(status))
    }

    pub fn cuDeviceGet(&mut self, device: Pointer<i32>, ordinal: i32) -> Result {
        self.device(ordinal)?;
        device.write(ordinal)
    }

    pub fn cuDeviceGetCount(&mut self, count: Pointer<i32>) -> Result {
        count.write(self.devices.len() as i32)
    }

    pub fn cuDeviceGetName(&mut self, name: Pointer<c_char>, capacity: i32, device: i32) -> Result {
        self.device(device)?;
        name.write_text(&self.simulator.card().name, capacity.max(0) as usize)
            .map(drop)
    }

    pub fn cuDeviceGetUuid(&mut self, uuid: Pointer<[u8; 16]>, device: i32) -> Result {
        self.device(device)?;
        let mut bytes = *b"warplab-device-0";
        bytes[15] += device as u8;
        uuid.write(bytes)
    }

    pub fn cuDeviceGetUuid_v2(&mut self, uuid: Pointer<[u8; 16]>, device: i32) -> Result {
        self.cuDeviceGetUuid(uuid, device)
    }

    pub fn cuDeviceGetAttribute(
        &mut self,
        value: Pointer<i32>,
        attribute: u32,
        device: i32,
    ) -> Result {
        self.device(device)?;
        value.write(
            attributes::of_device(self.simulator.card(), attribute, device as u32)
                .ok_or_else(|| Error::unknown("CUdevice_attribute", attribute))? as i32,
        )
    }

    pub fn cuDeviceComputeCapability(
        &mut self,
        major: Pointer<i32>,
        minor: Pointer<i32>,
        device: i32,
    ) -> Result {
        self.device(device)?;
        major.write(self.simulator.card().compute_capability.0 as i32)?;
        minor.write(self.simulator.card().compute_capability.1 as i32)
    }

    pub fn cuDeviceTotalMem_v2(&mut self, bytes: Pointer<usize>, device: i32) -> Result {
        bytes.write(self.device(device)?.pool.capacity() as usize)
    }

    pub fn cuDeviceCanAccessPeer(
        &mut self,
        can_access: Pointer<i32>,
        device: i32,
        peer: i32,
    ) -> Result {
        self.device(device)?;
        self.device(peer)?;
        can_access.write((device != peer).into())
    }
}
