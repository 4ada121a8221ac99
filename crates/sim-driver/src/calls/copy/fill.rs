//! Fills device memory with one value.

use cuda_api::{DevicePtr, Handle};
use simulator::Intent;

use super::rows::{Place, resolve};
use crate::error::{Result, require};
use crate::state::Driver;

impl Driver {
    fn fill<T: Copy>(
        &mut self,
        address: DevicePtr,
        value: T,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.context_of_stream(stream)?;
        if count == 0 {
            return Ok(());
        }
        require(address.is_multiple_of(size_of::<T>() as u64))?;
        let start = resolve(
            self.simulator.memory(),
            Place::Device(address),
            0,
            count.saturating_mul(size_of::<T>()),
        )?;
        // SAFETY: the range is aligned and inside one allocation, and no kernel runs while the driver is held.
        unsafe { std::slice::from_raw_parts_mut(start.cast::<T>(), count) }.fill(value);
        self.note(
            &[(address, count * size_of::<T>(), Intent::Write)],
            Some(stream),
        )
    }

    pub fn cuMemsetD8_v2(&mut self, address: DevicePtr, value: u8, count: usize) -> Result {
        self.fill(address, value, count, Handle::NULL)
    }

    pub fn cuMemsetD16_v2(&mut self, address: DevicePtr, value: u16, count: usize) -> Result {
        self.fill(address, value, count, Handle::NULL)
    }

    pub fn cuMemsetD32_v2(&mut self, address: DevicePtr, value: u32, count: usize) -> Result {
        self.fill(address, value, count, Handle::NULL)
    }

    pub fn cuMemsetD8Async(
        &mut self,
        address: DevicePtr,
        value: u8,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, value, count, stream)
    }

    pub fn cuMemsetD16Async(
        &mut self,
        address: DevicePtr,
        value: u16,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, value, count, stream)
    }

    pub fn cuMemsetD32Async(
        &mut self,
        address: DevicePtr,
        value: u32,
        count: usize,
        stream: Handle,
    ) -> Result {
        self.fill(address, value, count, stream)
    }
}
