//! Allocating and freeing memory of every kind, and asking about it.

use std::ffi::c_void;
use std::sync::Arc;

use cuda_api::{DevicePtr, Handle, MemLocation, status};
use simulator::memory::{Allocation, Kind, Pool};

use crate::error::{Error, Result, require, require_among, require_flags};
use crate::pointer::Pointer;
use crate::state::Driver;
use crate::work::Work;

const PITCH_ALIGNMENT: usize = 512;
/// What each byte of new memory holds. A GPU leaves whatever was there, which is often zeros.
pub const NEW_BYTE: u8 = 0xcd;
/// The host, where a device's ordinal is expected.
const HOST: i32 = -1;

fn ordinal_of(location: MemLocation) -> Result<i32> {
    require_among("CUmemLocationType", location.kind, 1..=4)?;
    Ok(if location.kind == 1 {
        location.id
    } else {
        HOST
    })
}

impl Driver {
    pub(super) fn allocate(&mut self, bytes: usize, kind: Kind) -> Result<Arc<Allocation>> {
        let context = self.current()?;
        self.captures.forbid_unless_relaxed()?;
        require(
            bytes > 0,
            "0 bytes cannot be allocated; for an empty buffer, skip the allocation and use a null pointer",
        )?;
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
        // SAFETY: these are its own bytes, which nothing else knows of yet.
        unsafe { allocation.host().write_bytes(NEW_BYTE, bytes) };
        self.adopt(&allocation, context);
        Ok(allocation)
    }

    fn adopt(&mut self, allocation: &Allocation, context: Handle) {
        self.allocations.insert(allocation.start, context);
        if allocation.kind.is_host_visible() {
            self.host_visible.insert(allocation.start);
        }
    }

    /// The context of the allocation that begins at `start`, if it is of one of these kinds.
    fn owner_for_freeing(&self, start: DevicePtr, kinds: &[Kind]) -> Result<Handle> {
        let cause = match (
            self.simulator.memory().find(start),
            self.allocations.get(&start),
        ) {
            (Some(found), Some(&owner)) if kinds.contains(&found.kind) => return Ok(owner),
            (Some(found), _) if found.start != start => format!(
                "it is {} bytes into {}, and not its start",
                start - found.start,
                found.kind
            ),
            (Some(found), _) if !kinds.contains(&found.kind) => {
                format!("it is {}, which this call does not free", found.kind)
            }
            _ => "it has been freed already, or was never allocated".to_owned(),
        };
        Err(Error::invalid(format!(
            "{start:#x} cannot be freed: {cause}"
        )))
    }

    /// Like NVIDIA's driver, it first waits for the context's work.
    pub(super) fn release(&mut self, start: DevicePtr, kinds: &[Kind]) -> Result {
        let owner = self.owner_for_freeing(start, kinds)?;
        self.captures.forbid_unless_relaxed()?;
        self.settle(owner)?;
        self.simulator.memory().free(start, |_| true);
        self.allocations.remove(&start);
        self.host_visible.remove(&start);
        Ok(())
    }

    fn free_host(&mut self, host: Pointer<c_void>, kind: Kind) -> Result {
        self.current()?;
        self.release(host.address(), &[kind])
    }

    fn holding(&self, address: DevicePtr) -> Result<Arc<Allocation>> {
        self.simulator.memory().find(address).ok_or_else(|| {
            Error::invalid(format!("{address:#x} is not in memory that the driver has allocated or registered, or that has been freed"))
        })
    }

    fn refuse_in_capture(&mut self, stream: Handle) -> Result {
        let stream = self.route(stream)?.stream;
        self.captures.of_stream(stream).map_or(Ok(()), |capture| {
            Err(capture.spoil(
                status::NOT_SUPPORTED,
                "the simulator does not support graphs that allocate or free memory; do that outside the capture",
            ))
        })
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
        self.refuse_in_capture(stream)?;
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
        require(
            matches!(element_bytes, 4 | 8 | 16),
            format_args!(
                "the size of an element must be given as 4, 8 or 16 bytes, not {element_bytes}"
            ),
        )?;
        let row = width
            .checked_next_multiple_of(PITCH_ALIGNMENT)
            .ok_or_else(|| {
                Error::new(
                    status::OUT_OF_MEMORY,
                    format!("no device holds a row of {width} bytes"),
                )
            })?;
        pitch.write(row)?;
        self.cuMemAlloc_v2(address, row.saturating_mul(height))
    }

    pub fn cuMemAllocManaged(
        &mut self,
        address: Pointer<DevicePtr>,
        bytes: usize,
        flags: u32,
    ) -> Result {
        require_among("CUmemAttach_flags", flags, 1..=2)?;
        address.require_writable()?;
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
        self.refuse_in_capture(stream)?;
        if address == 0 {
            return Ok(());
        }
        let route = self.route(stream)?;
        self.owner_for_freeing(address, &[Kind::Device])?;
        self.allocations.remove(&address);
        self.submit(route, Work::Free(address))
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
        require_flags(flags, 7)?;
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
        require_flags(flags, 15)?;
        require(
            !host.is_null() && bytes > 0,
            "the memory to register is null or empty",
        )?;
        // SAFETY: the API asks that the memory stays valid until it is unregistered.
        let allocation = unsafe {
            self.simulator
                .memory()
                .register(host.raw().cast(), bytes as u64)
        };
        let allocation = allocation.ok_or_else(|| {
            Error::new(
                status::HOST_MEMORY_ALREADY_REGISTERED,
                "some of these bytes are pinned or registered already",
            )
        })?;
        self.adopt(&allocation, context);
        Ok(())
    }

    pub fn cuMemHostUnregister(&mut self, host: Pointer<c_void>) -> Result {
        self.simulator
            .memory()
            .find(host.address())
            .ok_or_else(|| {
                Error::new(
                    status::HOST_MEMORY_NOT_REGISTERED,
                    "the address was never registered, or has been unregistered already",
                )
            })?;
        self.free_host(host, Kind::Registered)
    }

    pub fn cuMemHostGetDevicePointer_v2(
        &mut self,
        address: Pointer<DevicePtr>,
        host: Pointer<c_void>,
        flags: u32,
    ) -> Result {
        require_flags(flags, 0)?;
        require(
            self.holding(host.address())?.kind.is_host_visible(),
            "the address is the device's already; this call takes pinned host memory",
        )?;
        address.write(host.address())
    }

    pub fn cuMemGetAddressRange_v2(
        &mut self,
        base: Pointer<DevicePtr>,
        bytes: Pointer<usize>,
        address: DevicePtr,
    ) -> Result {
        let allocation = self
            .holding(address)
            .map_err(|error| Error::new(status::NOT_FOUND, error.explanation))?;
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
            4 => Err(Error::invalid(
                "the host has no pointer to device memory; copy the data",
            )),
            _ => Err(Error::unknown("CUpointer_attribute", attribute)),
        }
    }

    /// Managed memory never moves here, so a hint about it is only checked.
    fn hint(&mut self, address: DevicePtr, bytes: usize, device: i32) -> Result {
        if device != HOST {
            self.device(device)?;
        }
        let allocation = self.holding(address)?;
        require(
            allocation.kind == Kind::Managed
                && bytes as u64 <= allocation.start + allocation.bytes - address,
            "a hint must be about bytes that lie within one managed buffer",
        )
    }

    pub fn cuMemAdvise(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        advice: u32,
        device: i32,
    ) -> Result {
        require_among("CUmem_advise", advice, 1..=6)?;
        self.hint(address, bytes, device)
    }

    pub fn cuMemPrefetchAsync(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        device: i32,
        stream: Handle,
    ) -> Result {
        self.route(stream)?;
        self.hint(address, bytes, device)
    }

    pub fn cuMemAdvise_v2(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        advice: u32,
        location: MemLocation,
    ) -> Result {
        self.cuMemAdvise(address, bytes, advice, ordinal_of(location)?)
    }

    pub fn cuMemPrefetchAsync_v2(
        &mut self,
        address: DevicePtr,
        bytes: usize,
        location: MemLocation,
        flags: u32,
        stream: Handle,
    ) -> Result {
        require_flags(flags, 0)?;
        self.cuMemPrefetchAsync(address, bytes, ordinal_of(location)?, stream)
    }
}
