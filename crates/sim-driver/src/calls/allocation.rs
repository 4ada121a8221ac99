//! Allocating and freeing memory of every kind, and asking about it.

use std::ffi::c_void;
use std::sync::Arc;

use cuda_api::{DevicePtr, Handle, status};
use simulator::memory::{Allocation, Kind, Pool};

use crate::error::{Error, Result, require};
use crate::pointer::Pointer;
use crate::state::Driver;

const PITCH_ALIGNMENT: usize = 512;

impl Driver {
    pub(super) fn allocate(&mut self, bytes: usize, kind: Kind) -> Result<Arc<Allocation>> {
        let context = self.current()?;
        require(bytes > 0)?;
        let pool = if kind == Kind::Pinned {
            Pool::new(u64::MAX)
        } else {
            self.pool()?
        };
        let allocation = self
            .simulator
            .memory()
            .allocate(bytes as u64, kind, &pool)
            .ok_or_else(|| {
                let reason = if bytes as u64 > pool.available() {
                    format!(
                        "the simulated device has {} free; WARPLAB_SIM_MEMORY sets its size in MiB",
                        pool.available()
                    )
                } else {
                    "this computer cannot spare them".to_owned()
                };
                Error::new(
                    status::OUT_OF_MEMORY,
                    format!("{bytes} bytes were asked for, and {reason}"),
                )
            })?;
        self.allocations.insert(allocation.start, context);
        Ok(allocation)
    }

    pub(super) fn release(&mut self, start: DevicePtr, kinds: &[Kind]) -> Result {
        if !self
            .simulator
            .memory()
            .free(start, |kind| kinds.contains(kind))
        {
            return Err(Error::invalid(format!(
                "{start:#x} is not the start of a live allocation of the kind that this call frees"
            )));
        }
        self.allocations.remove(&start);
        Ok(())
    }

    fn free_host(&mut self, host: Pointer<c_void>, kind: Kind) -> Result {
        self.cuCtxSynchronize()?;
        self.release(host.address(), &[kind])
    }

    fn holding(&self, address: DevicePtr) -> Result<Arc<Allocation>> {
        Ok(self
            .simulator
            .memory()
            .find(address)
            .ok_or(status::INVALID_VALUE)?)
    }

    pub fn cuMemGetInfo_v2(&mut self, free: Pointer<usize>, total: Pointer<usize>) -> Result {
        let pool = self.pool()?;
        free.offer(pool.available() as usize)?;
        total.offer(pool.capacity() as usize)
    }

    pub fn cuMemAlloc_v2(&mut self, address: Pointer<DevicePtr>, bytes: usize) -> Result {
        address.write(0)?;
        address.write(self.allocate(bytes, Kind::Device)?.start)
    }

    pub fn cuMemAllocAsync(
        &mut self,
        address: Pointer<DevicePtr>,
        bytes: usize,
        stream: Handle,
    ) -> Result {
        self.context_of_stream(stream)?;
        if bytes == 0 {
            address.write(0)
        } else {
            self.cuMemAlloc_v2(address, bytes)
        }
    }

    pub fn cuMemAllocPitch_v2(
        &mut self,
        address: Pointer<DevicePtr>,
        pitch: Pointer<usize>,
        width: usize,
        height: usize,
        element_bytes: u32,
    ) -> Result {
        require(matches!(element_bytes, 4 | 8 | 16))?;
        let row = width
            .checked_next_multiple_of(PITCH_ALIGNMENT)
            .ok_or(status::OUT_OF_MEMORY)?;
        pitch.write(row)?;
        self.cuMemAlloc_v2(address, row.saturating_mul(height))
    }

    pub fn cuMemAllocManaged(
        &mut self,
        address: Pointer<DevicePtr>,
        bytes: usize,
        flags: u32,
    ) -> Result {
        require(matches!(flags, 1 | 2) && !address.is_null())?;
        address.write(self.allocate(bytes, Kind::Managed)?.start)
    }

    pub fn cuMemFree_v2(&mut self, address: DevicePtr) -> Result {
        self.current()?;
        if address == 0 {
            Ok(())
        } else {
            self.release(address, &[Kind::Device, Kind::Managed])
        }
    }

    pub fn cuMemFreeAsync(&mut self, address: DevicePtr, stream: Handle) -> Result {
        self.context_of_stream(stream)?;
        self.cuMemFree_v2(address)
    }

    pub fn cuMemAllocHost_v2(&mut self, host: Pointer<*mut c_void>, bytes: usize) -> Result {
        self.cuMemHostAlloc(host, bytes, 0)
    }

    pub fn cuMemHostAlloc(
        &mut self,
        host: Pointer<*mut c_void>,
        bytes: usize,
        flags: u32,
    ) -> Result {
        require(flags < 8)?;
        host.write(std::ptr::null_mut())?;
        if bytes == 0 {
            Ok(())
        } else {
            host.write(self.allocate(bytes, Kind::Pinned)?.host().cast())
        }
    }

    pub fn cuMemFreeHost(&mut self, host: Pointer<c_void>) -> Result {
        if host.is_null() {
            Ok(())
        } else {
            self.free_host(host, Kind::Pinned)
        }
    }

    pub fn cuMemHostRegister_v2(
        &mut self,
        host: Pointer<c_void>,
        bytes: usize,
        flags: u32,
    ) -> Result {
        let context = self.current()?;
        require(!host.is_null() && bytes > 0 && flags < 16)?;
        // SAFETY: the API asks that the memory stays valid until it is unregistered.
        let allocation = unsafe {
            self.simulator
                .memory()
                .register(host.raw().cast(), bytes as u64)
        };
        self.allocations.insert(
            allocation
                .ok_or(status::HOST_MEMORY_ALREADY_REGISTERED)?
                .start,
            context,
        );
        Ok(())
    }

    pub fn cuMemHostUnregister(&mut self, host: Pointer<c_void>) -> Result {
        self.simulator
            .memory()
            .find(host.address())
            .ok_or(status::HOST_MEMORY_NOT_REGISTERED)?;
        self.free_host(host, Kind::Registered)
    }

    pub fn cuMemHostGetDevicePointer_v2(
        &mut self,
        address: Pointer<DevicePtr>,
        host: Pointer<c_void>,
        flags: u32,
    ) -> Result {
        require(flags == 0 && self.holding(host.address())?.kind.is_host_visible())?;
        address.write(host.address())
    }

    pub fn cuMemGetAddressRange_v2(
        &mut self,
        base: Pointer<DevicePtr>,
        bytes: Pointer<usize>,
        address: DevicePtr,
    ) -> Result {
        let allocation = self
            .simulator
            .memory()
            .find(address)
            .ok_or(status::NOT_FOUND)?;
        base.offer(allocation.start)?;
        bytes.offer(allocation.bytes as usize)
    }

    pub fn cuPointerGetAttribute(
        &mut self,
        value: Pointer<c_void>,
        attribute: u32,
        address: DevicePtr,
    ) -> Result {
        let allocation = self.holding(address)?;
        let owner = self
            .allocations
            .get(&allocation.start)
            .copied()
            .map_or_else(|| self.current(), Ok)?;
        let is_host_memory = matches!(allocation.kind, Kind::Pinned | Kind::Registered);
        // The numbers are those of `CUpointer_attribute`.
        match attribute {
            1 => value.cast().write(owner),
            2 => value.cast().write(if is_host_memory { 1_u32 } else { 2 }),
            3 => value.cast().write(address),
            4 if allocation.kind.is_host_visible() => value.cast().write(address),
            8 => value
                .cast()
                .write(u32::from(allocation.kind == Kind::Managed)),
            9 => value.cast().write(self.context_of(owner)?.device as i32),
            11 => value.cast().write(allocation.start),
            12 => value.cast().write(allocation.bytes as usize),
            _ => Err(status::INVALID_VALUE.into()),
        }
    }

    /// Managed memory never moves here, so a hint about it is only checked.
    fn hint(&mut self, address: DevicePtr, bytes: usize, device: i32) -> Result {
        const HOST: i32 = -1;
        if device != HOST {
            self.device(device)?;
        }
        let allocation = self.holding(address)?;
        require(
            allocation.kind == Kind::Managed
                && bytes as u64 <= allocation.start + allocation.bytes - address,
        )
    }

    pub fn cuMemAdvise(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        advice: u32,
        device: i32,
    ) -> Result {
        require((1..=6).contains(&advice))?;
        self.hint(address, bytes, device)
    }

    pub fn cuMemPrefetchAsync(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        device: i32,
        stream: Handle,
    ) -> Result {
        self.context_of_stream(stream)?;
        self.hint(address, bytes, device)
    }
}
