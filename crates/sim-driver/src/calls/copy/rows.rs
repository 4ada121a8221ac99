//! What every copy comes down to: a box of rows, moved between two places.

use cuda_api::{DevicePtr, Handle, status};
use simulator::Intent;
use simulator::memory::Memory;

use crate::error::{Error, Result, require};
use crate::state::Driver;
use crate::stream_order::Use;

/// One side of a copy.
#[derive(Clone, Copy)]
pub(super) enum Place {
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
pub(super) struct Side {
    pub place: Place,
    pub offset: usize,
    pub pitch: usize,
    pub slice: usize,
}

impl Side {
    pub(super) fn flat(place: Place) -> Self {
        Self {
            place,
            offset: 0,
            pitch: 0,
            slice: 0,
        }
    }
}

/// The host's pointer to `bytes` bytes at `offset` from a place.
pub(super) fn resolve(
    memory: &Memory,
    place: Place,
    offset: usize,
    bytes: usize,
) -> Result<*mut u8> {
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
    pub(super) fn order_copy(&mut self, stream: Option<Handle>) -> Result {
        match stream {
            Some(stream) => self.context_of_stream(stream).map(drop),
            None => self.cuStreamSynchronize(Handle::NULL),
        }
    }

    /// Tells the checkers what a copy or a fill touches. With no stream, the host waits for it.
    pub(super) fn note(
        &mut self,
        spans: &[(u64, usize, Intent)],
        stream: Option<Handle>,
    ) -> Result {
        let mut uses = Vec::new();
        for &(start, bytes, intent) in spans {
            let Some(allocation) = self.simulator.memory().find(start) else {
                continue;
            };
            if intent == Intent::Write {
                allocation.mark_written(start - allocation.start, bytes as u64);
            }
            uses.push(Use {
                addresses: start..start + bytes as u64,
                intent,
                by: None,
            });
        }
        for clash in self.queue(stream.unwrap_or_default(), uses)? {
            self.deliver(clash, None, stream.unwrap_or_default())?;
        }
        if stream.is_none() {
            self.cuStreamSynchronize(Handle::NULL)
        } else {
            Ok(())
        }
    }

    pub(super) fn copy_box(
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
            resolve(self.simulator.memory(), side.place, side.offset, span(side))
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
}
