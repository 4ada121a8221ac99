//! Checks the two sides of a copy, and decides how far the host waits for it.

use cuda_api::{DevicePtr, Handle};
use simulator::memory::Memory;

use crate::clashes::User;
use crate::error::{Error, Result, require};
use crate::state::Driver;
use crate::stream_order::Route;
use crate::transfer::{Rows, Transfer};
use crate::work::Work;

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

/// The rows of a side, if a box of this extent fits there.
pub(super) fn resolve(
    memory: &Memory,
    side: &Side,
    [width, height, depth]: [usize; 3],
) -> Result<Rows> {
    let Side {
        place,
        offset,
        pitch,
        slice,
    } = *side;
    require(
        height == 1 || pitch >= width,
        format_args!("a row has {width} bytes, and the pitch from one to the next is only {pitch}"),
    )?;
    require(place.address() != 0, "the address of the buffer is null")?;
    let start = place.address().saturating_add(offset as u64);
    let bytes = (slice.saturating_mul(depth - 1))
        .saturating_add(pitch.saturating_mul(height - 1))
        .saturating_add(width) as u64;
    let allocation = memory.find(start);
    if let Some(allocation) = &allocation {
        let offset = start - allocation.start;
        require(
            bytes <= allocation.bytes - offset,
            format_args!(
                "{bytes} bytes at offset {offset} run past the end of {}, which has {} bytes",
                allocation.kind, allocation.bytes
            ),
        )?;
    } else if matches!(place, Place::Device(_))
        || Memory::is_device_address(start)
        || start.checked_add(bytes).is_none()
    {
        return Err(Error::invalid(format!(
            "{start:#x} is not device memory: it is a host address, lies outside its buffer, or has been freed"
        )));
    }
    Ok(Rows {
        allocation,
        start,
        pitch: pitch as u64,
        slice: slice as u64,
    })
}

impl Driver {
    /// With no stream, it is one of the calls that are named synchronous. Not all of them are.
    pub(super) fn copy_box(
        &mut self,
        to: &Side,
        from: &Side,
        extent: [usize; 3],
        stream: Option<Handle>,
    ) -> Result {
        let route = self.route(stream.unwrap_or_default())?;
        if extent.contains(&0) {
            return Ok(());
        }
        let memory = self.simulator.memory();
        let (to, from) = (resolve(memory, to, extent)?, resolve(memory, from, extent)?);
        let mut transfer = Transfer {
            to,
            from,
            extent: extent.map(|count| count as u64),
            user: User::Copy,
        };
        let (to, from) = (&transfer.to, &transfer.from);
        let is_captured = self.captures.of_stream(route.stream).is_some();
        let waits = match stream {
            Some(_) => !is_captured && (to.is_pageable() || to.is_on_host() && from.is_on_host()),
            None => to.is_host_visible() || from.is_host_visible(),
        };
        if waits {
            self.wait_for(route)?;
        }
        // Such a call returns once the driver has taken a copy of the bytes.
        let is_staged = waits && from.is_pageable() && !to.is_host_visible();
        // Between contexts, it takes its turn in the default stream of each.
        let owners = [to, from].map(|rows| {
            let memory = rows
                .allocation
                .as_ref()
                .filter(|_| stream.is_none() && !rows.is_host_visible())?;
            self.allocations
                .get(&memory.start)
                .map(|&owner| Route::default_of(owner))
        });
        if is_staged {
            transfer.user = User::PageableUpload;
        }
        let others = || {
            owners
                .into_iter()
                .flatten()
                .filter(|owner| owner.context != route.context)
        };
        for other in others() {
            self.order.stream_waits(route, &self.order.frontier(other));
        }
        self.submit(route, Work::Copy(transfer))?;
        for other in others() {
            self.order.stream_waits(other, &self.order.frontier(route));
        }
        if waits && !is_staged {
            self.wait_for(route)
        } else {
            Ok(())
        }
    }
}
