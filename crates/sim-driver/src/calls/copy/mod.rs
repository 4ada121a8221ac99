//! Copies of one run of bytes. Like every copy and fill, they are checked on the device's side.

mod fill;
mod pitched;
mod rows;

use std::ffi::c_void;

use cuda_api::{DevicePtr, Handle};

use self::rows::{Place, Side};
use crate::error::{Result, require};
use crate::pointer::Pointer;
use crate::state::Driver;

impl Driver {
    fn copy(&mut self, to: Place, from: Place, bytes: usize, stream: Option<Handle>) -> Result {
        self.copy_box(&Side::flat(to), &Side::flat(from), [bytes, 1, 1], stream)
    }

    fn in_array(&mut self, array: Handle, offset: usize) -> Result<Place> {
        let storage = &self.arrays.get(array)?.storage;
        require(
            offset as u64 <= storage.bytes,
            format_args!(
                "offset {offset} is past the end of the array, which has {} bytes",
                storage.bytes
            ),
        )?;
        Ok(Place::Device(storage.start + offset as u64))
    }

    pub fn cuMemcpy(&mut self, to: DevicePtr, from: DevicePtr, bytes: usize) -> Result {
        self.copy(Place::Unified(to), Place::Unified(from), bytes, None)
    }

    pub fn cuMemcpyAsync(
        &mut self,
        to: DevicePtr,
        from: DevicePtr,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.copy(
            Place::Unified(to),
            Place::Unified(from),
            bytes,
            Some(stream),
        )
    }

    pub fn cuMemcpyHtoD_v2(
        &mut self,
        to: DevicePtr,
        from: Pointer<c_void>,
        bytes: usize,
    ) -> Result {
        self.copy(Place::Device(to), Place::Host(from.address()), bytes, None)
    }

    pub fn cuMemcpyDtoH_v2(
        &mut self,
        to: Pointer<c_void>,
        from: DevicePtr,
        bytes: usize,
    ) -> Result {
        self.copy(Place::Host(to.address()), Place::Device(from), bytes, None)
    }

    pub fn cuMemcpyDtoD_v2(&mut self, to: DevicePtr, from: DevicePtr, bytes: usize) -> Result {
        self.copy(Place::Device(to), Place::Device(from), bytes, None)
    }

    pub fn cuMemcpyPeer(
        &mut self,
        to: DevicePtr,
        to_context: Handle,
        from: DevicePtr,
        from_context: Handle,
        bytes: usize,
    ) -> Result {
        self.require_usable(to_context)?;
        self.require_usable(from_context)?;
        self.cuMemcpyDtoD_v2(to, from, bytes)
    }

    pub fn cuMemcpyPeerAsync(
        &mut self,
        to: DevicePtr,
        to_context: Handle,
        from: DevicePtr,
        from_context: Handle,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.require_usable(to_context)?;
        self.require_usable(from_context)?;
        self.cuMemcpyDtoDAsync_v2(to, from, bytes, stream)
    }

    pub fn cuMemcpyHtoDAsync_v2(
        &mut self,
        to: DevicePtr,
        from: Pointer<c_void>,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.copy(
            Place::Device(to),
            Place::Host(from.address()),
            bytes,
            Some(stream),
        )
    }

    pub fn cuMemcpyDtoHAsync_v2(
        &mut self,
        to: Pointer<c_void>,
        from: DevicePtr,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.copy(
            Place::Host(to.address()),
            Place::Device(from),
            bytes,
            Some(stream),
        )
    }

    pub fn cuMemcpyDtoDAsync_v2(
        &mut self,
        to: DevicePtr,
        from: DevicePtr,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.copy(Place::Device(to), Place::Device(from), bytes, Some(stream))
    }

    pub fn cuMemcpyAtoH_v2(
        &mut self,
        to: Pointer<c_void>,
        array: Handle,
        offset: usize,
        bytes: usize,
    ) -> Result {
        let from = self.in_array(array, offset)?;
        self.copy(Place::Host(to.address()), from, bytes, None)
    }

    pub fn cuMemcpyHtoA_v2(
        &mut self,
        array: Handle,
        offset: usize,
        from: Pointer<c_void>,
        bytes: usize,
    ) -> Result {
        let to = self.in_array(array, offset)?;
        self.copy(to, Place::Host(from.address()), bytes, None)
    }
}
