//! Fills device memory with one value.

use cuda_api::{DevicePtr, Handle};

use super::rows::{Place, Side, resolve};
use crate::error::{Result, require};
use crate::state::Driver;
use crate::transfer::Fill;
use crate::work::Work;

impl Driver {
    /// With no stream, the host waits only if it can see the memory.
    fn fill(
        &mut self,
        address: DevicePtr,
        value: &[u8],
        count: usize,
        stream: Option<Handle>,
    ) -> Result {
        let route = self.route(stream.unwrap_or_default())?;
        if count == 0 {
            return Ok(());
        }
        let size = value.len();
        require(
            address.is_multiple_of(size as u64),
            format_args!(
                "values of {size} bytes must start at a multiple of {size}, and {address:#x} is not one"
            ),
        )?;
        let bytes = count.saturating_mul(size);
        let to = resolve(
            self.simulator.memory(),
            &Side::flat(Place::Device(address)),
            [bytes, 1, 1],
        )?;
        let waits = stream.is_none() && to.is_host_visible();
        self.submit(
            route,
            Work::Fill(Fill {
                to,
                bytes: bytes as u64,
                value: value.to_vec(),
            }),
        )?;
        if waits { self.wait_for(route) } else { Ok(()) }
    }

    pub fn cuMemsetD8_v2(&mut self, address: DevicePtr, value: u8, count: usize) -> Result {
        self.fill(address, &value.to_le_bytes(), count, None)
    }

    pub fn cuMemsetD16_v2(&mut self, address: DevicePtr, value: u16, count: usize) -> Result {
        self.fill(address, &value.to_le_bytes(), count, None)
    }

    pub fn cuMemsetD32_v2(&mut self, address: DevicePtr, value: u32, count: usize) -> Result {
        self.fill(address, &value.to_le_bytes(), count, None)
    }

    pub fn cuMemsetD8Async(
        &mut self,
        address: DevicePtr,
        value: u8,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, &value.to_le_bytes(), count, Some(stream))
    }

    pub fn cuMemsetD16Async(
        &mut self,
        address: DevicePtr,
        value: u16,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, &value.to_le_bytes(), count, Some(stream))
    }

    pub fn cuMemsetD32Async(
        &mut self,
        address: DevicePtr,
        value: u32,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, &value.to_le_bytes(), count, Some(stream))
    }
}
