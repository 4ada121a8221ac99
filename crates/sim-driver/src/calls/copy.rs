//! Copies and fills. Each is a box of rows between two places, and the device's side is bounds-checked.

use std::ffi::c_void;

use cuda_api::{DevicePtr, Handle, Memcpy2d, Memcpy3d, status};
use simulator::Intent;
use simulator::memory::Memory;

use crate::error::{Error, Result, require};
use crate::pointer::Pointer;
use crate::state::Driver;
use crate::stream_order::Use;

/// One side of a copy.
#[derive(Clone, Copy)]
enum Place {
    Host(u64),
    Device(DevicePtr),
    /// Whichever the address belongs to.
    Unified(u64),
}

impl Place {
    fn address(self) -> u64 {
        let (Self::Host(address) | Self::Device(address) | Self::Unified(address)) = self;
        address
    }
}

/// Where a box of rows lies: its first byte, and the steps between rows and between slices.
struct Side {
    place: Place,
    offset: usize,
    pitch: usize,
    slice: usize,
}

impl Side {
    fn flat(place: Place) -> Self {
        Self {
            place,
            offset: 0,
            pitch: 0,
            slice: 0,
        }
    }
}

/// How the API describes one side of a 3-D copy.
struct Described {
    memory_type: u32,
    host: u64,
    device: DevicePtr,
    array: Handle,
    corner: [usize; 3],
    pitch: usize,
    height: usize,
}

/// The host's pointer to `bytes` bytes at `offset` from a place.
fn resolve(memory: &Memory, place: Place, offset: usize, bytes: usize) -> Result<*mut u8> {
    let start = place.address();
    let address = start
        .checked_add(offset as u64)
        .filter(|_| start != 0)
        .ok_or(status::INVALID_VALUE)?;
    match (memory.find(address), place) {
        (Some(allocation), _) => {
            let offset = address - allocation.start;
            if bytes as u64 > allocation.bytes - offset {
                return Err(Error::invalid(format!(
                    "{bytes} bytes at offset {offset} run past the end of {}, which has {} bytes",
                    allocation.kind, allocation.bytes
                )));
            }
            Ok(allocation.host().wrapping_add(offset as usize))
        }
        (None, Place::Host(_) | Place::Unified(_)) if !Memory::is_device_address(address) => {
            Ok(std::ptr::with_exposed_provenance_mut(address as usize))
        }
        (None, _) => Err(Error::invalid(format!(
            "{address:#x} is not device memory: it is a host address, lies outside its buffer, or has been freed"
        ))),
    }
}

impl Driver {
    /// Tells the checkers what a copy or a fill touches. With no stream, the host waits for it.
    fn note(&mut self, spans: &[(u64, usize, Intent)], stream: Option<Handle>) -> Result {
        let mut uses = Vec::new();
        for &(start, bytes, intent) in spans {
            let Some(allocation) = self.memory.find(start) else {
                continue;
            };
            if let Some(written) = allocation.written().filter(|_| intent == Intent::Write) {
                written.mark(start - allocation.start, bytes as u64);
            }
            uses.push(Use {
                addresses: start..start + bytes as u64,
                intent,
                by: None,
            });
        }
        for clash in self.queue(stream.unwrap_or_default(), uses)? {
            self.reports.add(clash)?;
        }
        if stream.is_none() {
            self.cuStreamSynchronize(Handle::NULL)
        } else {
            Ok(())
        }
    }

    fn copy_box(
        &mut self,
        to: &Side,
        from: &Side,
        [width, height, depth]: [usize; 3],
        stream: Option<Handle>,
    ) -> Result {
        if width == 0 || height == 0 || depth == 0 {
            return Ok(());
        }
        let span = |side: &Side| {
            side.slice
                .saturating_mul(depth - 1)
                .saturating_add(side.pitch.saturating_mul(height - 1))
                .saturating_add(width)
        };
        let start = |side: &Side| {
            require(height == 1 || side.pitch >= width)?;
            resolve(&self.memory, side.place, side.offset, span(side))
        };
        let (target, source) = (start(to)?, start(from)?);
        for z in 0..depth {
            for y in 0..height {
                // SAFETY: device rows were checked above, host rows are the caller's promise, and
                // no kernel runs while the driver is held.
                unsafe {
                    target
                        .add(z * to.slice + y * to.pitch)
                        .copy_from(source.add(z * from.slice + y * from.pitch), width)
                };
            }
        }
        let touched = |side: &Side, intent| {
            (
                side.place.address() + side.offset as u64,
                span(side),
                intent,
            )
        };
        self.note(
            &[touched(to, Intent::Write), touched(from, Intent::Read)],
            stream,
        )
    }

    /// With no stream, the copy waits for the work before it.
    fn copy(&mut self, to: Place, from: Place, bytes: usize, stream: Option<Handle>) -> Result {
        self.order_copy(stream)?;
        self.copy_box(&Side::flat(to), &Side::flat(from), [bytes, 1, 1], stream)
    }

    fn order_copy(&mut self, stream: Option<Handle>) -> Result {
        match stream {
            Some(stream) => self.context_of_stream(stream).map(drop),
            None => self.cuStreamSynchronize(Handle::NULL),
        }
    }

    fn side(&mut self, described: Described, [width, rows, _]: [usize; 3]) -> Result<Side> {
        let Described {
            corner: [x, y, z],
            mut pitch,
            mut height,
            ..
        } = described;
        let place = match described.memory_type {
            1 => Place::Host(described.host),
            2 => Place::Device(described.device),
            3 => {
                let array = self.arrays.get(described.array)?;
                (pitch, height) = (array.layout.pitch, array.layout.extent[1]);
                require(x.saturating_add(width) <= pitch && y.saturating_add(rows) <= height)?;
                Place::Device(array.storage.start)
            }
            4 => Place::Unified(described.device),
            _ => return Err(status::INVALID_VALUE.into()),
        };
        let slice = pitch.saturating_mul(height);
        Ok(Side {
            place,
            offset: slice
                .saturating_mul(z)
                .saturating_add(pitch.saturating_mul(y))
                .saturating_add(x),
            pitch,
            slice,
        })
    }

    fn copy_described(
        &mut self,
        to: Described,
        from: Described,
        extent: [usize; 3],
        stream: Option<Handle>,
    ) -> Result {
        self.order_copy(stream)?;
        let (to, from) = (self.side(to, extent)?, self.side(from, extent)?);
        self.copy_box(&to, &from, extent, stream)
    }

    fn copy_2d(&mut self, copy: Memcpy2d, stream: Option<Handle>) -> Result {
        let to = Described {
            memory_type: copy.dst_memory_type,
            host: copy.dst_host as u64,
            device: copy.dst_device,
            array: copy.dst_array,
            corner: [copy.dst_x_bytes, copy.dst_y, 0],
            pitch: copy.dst_pitch,
            height: 0,
        };
        let from = Described {
            memory_type: copy.src_memory_type,
            host: copy.src_host as u64,
            device: copy.src_device,
            array: copy.src_array,
            corner: [copy.src_x_bytes, copy.src_y, 0],
            pitch: copy.src_pitch,
            height: 0,
        };
        self.copy_described(to, from, [copy.width_bytes, copy.height, 1], stream)
    }

    fn in_array(&mut self, array: Handle, offset: usize) -> Result<Place> {
        let storage = &self.arrays.get(array)?.storage;
        require(offset as u64 <= storage.bytes)?;
        Ok(Place::Device(storage.start + offset as u64))
    }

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
            &self.memory,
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

    /// The host does not wait for a copy within the device.
    pub fn cuMemcpyDtoD_v2(&mut self, to: DevicePtr, from: DevicePtr, bytes: usize) -> Result {
        self.cuMemcpyDtoDAsync_v2(to, from, bytes, Handle::NULL)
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

    pub fn cuMemcpy2D_v2(&mut self, copy: Pointer<Memcpy2d>) -> Result {
        self.copy_2d(copy.read()?, None)
    }

    pub fn cuMemcpy2DAsync_v2(&mut self, copy: Pointer<Memcpy2d>, stream: Handle) -> Result {
        self.copy_2d(copy.read()?, Some(stream))
    }

    pub fn cuMemcpy3D_v2(&mut self, copy: Pointer<Memcpy3d>) -> Result {
        let copy = copy.read()?;
        let to = Described {
            memory_type: copy.dst_memory_type,
            host: copy.dst_host as u64,
            device: copy.dst_device,
            array: copy.dst_array,
            corner: [copy.dst_x_bytes, copy.dst_y, copy.dst_z],
            pitch: copy.dst_pitch,
            height: copy.dst_height.max(copy.height),
        };
        let from = Described {
            memory_type: copy.src_memory_type,
            host: copy.src_host as u64,
            device: copy.src_device,
            array: copy.src_array,
            corner: [copy.src_x_bytes, copy.src_y, copy.src_z],
            pitch: copy.src_pitch,
            height: copy.src_height.max(copy.height),
        };
        self.copy_described(to, from, [copy.width_bytes, copy.height, copy.depth], None)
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
