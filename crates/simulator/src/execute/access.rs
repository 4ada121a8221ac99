//! Atomics, texture fetches, and the reads of system calls.

use ptx_parser::Space;
use sim_events::{Access, Intent, Mask, PerLane, Values};
use sim_report::Kind;

use super::Turn;
use super::fault::{Fault, Result};
use super::locate::addresses;
use super::warp::{FrameId, Path};
use super::window::Request;
use crate::alu::extend;
use crate::memory::{Cells, address};
use crate::program::{Atomic, TextureFetch};
use crate::registers::Registers;

impl Turn<'_, '_> {
    pub(super) fn atomic(
        &mut self,
        registers: &mut Registers,
        atomic: &Atomic,
        path: Path,
    ) -> Result<()> {
        let Path { frame, lanes, .. } = path;
        let bytes = atomic.ty.bytes();
        let request = Request {
            intent: Intent::Update,
            bytes,
            is_global: atomic.address.space == Some(Space::Global),
            frame,
            lanes,
        };
        let addresses = addresses(registers, &atomic.address);
        let located = self.locate(registers, &atomic.address, &request)?;
        if self.resources.is_outside_sample() {
            self.mark_written(registers, &atomic.address, bytes, lanes);
        }
        let (mut olds, mut news) = (PerLane::default(), PerLane::default());
        let mut failed = Mask::NONE;
        for lane in lanes.lanes() {
            let (pointer, in_global) = (located.pointers[lane], located.in_global.contains(lane));
            let operands = atomic.operands.map(|operand| registers.get(operand, lane));
            let change = |old: u64| (atomic.update)(old, operands, in_global);
            // SAFETY: the request covered these bytes. Only global memory is shared between cores.
            let old = unsafe {
                if in_global {
                    located.cells.update(pointer, bytes, change)
                } else {
                    let old = Cells::Exact.load(pointer, bytes);
                    Cells::Exact.store(pointer, bytes, change(old));
                    old
                }
            };
            if let Some(destination) = atomic.destination {
                registers.set(destination, lane, old);
            }
            if self.resources.is_observed() {
                (olds[lane], news[lane]) = (old, change(old));
                if atomic.compares && extend(atomic.ty, old) != extend(atomic.ty, operands[0]) {
                    failed |= Mask::lane(lane);
                }
            }
        }
        if self.resources.is_observed() {
            let [read, written] = [&olds, &news].map(|values| {
                Some(Values {
                    elements: std::slice::from_ref(values),
                    element_bytes: bytes,
                })
            });
            let access = Access {
                intent: Intent::Update,
                space: address::space_of(addresses[lanes.first()]),
                bytes,
                semantics: atomic.semantics,
                scope: atomic.scope,
                addresses: &addresses,
                read,
                written,
                failed,
                is_asynchronous: false,
            };
            self.announce_by_space(path, access);
        }
        Ok(())
    }

    pub(super) fn fetch_texture(
        &mut self,
        registers: &mut Registers,
        fetch: &TextureFetch,
        lanes: Mask,
    ) -> Result<()> {
        let handles = registers.read(fetch.handle);
        let mut texels: PerLane<[u32; 4]> = Default::default();
        let mut remaining = lanes;
        while !remaining.is_empty() {
            let handle = handles[remaining.first()];
            let Some(texture) = self
                .grid
                .launch
                .textures
                .get(&handle)
                .filter(|texture| !texture.is_freed())
            else {
                let action = format!("fetches through the handle {handle:#x}");
                return Err(Fault::new(
                    Kind::InvalidTexture,
                    remaining.first(),
                    "this is not a live texture",
                    action,
                    "keep the texture object and its memory alive until the stream has been synchronised",
                ));
            };
            let users = remaining.filter(|lane| handles[lane] == handle);
            for lane in users.lanes() {
                let words: [u32; 3] = std::array::from_fn(|axis| {
                    fetch
                        .coordinates
                        .get(axis)
                        .map_or(0, |register| registers.row(register.low)[lane])
                });
                texels[lane] = match fetch.is_indexed {
                    true => texture.fetch(words.map(|word| (word as i32).into())),
                    false => texture.sample(&words.map(f32::from_bits)[..fetch.coordinates.len()]),
                };
            }
            remaining -= users;
        }
        for (channel, destination) in fetch.destinations.iter().enumerate() {
            registers.write_row(destination.low, &texels.map(|texel| texel[channel]), lanes);
        }
        Ok(())
    }

    /// One lane's read of a generic address, for the functions that the driver supplies.
    pub(super) fn read(
        &mut self,
        address: u64,
        bytes: u32,
        frame: FrameId,
        lane: usize,
    ) -> Result<u64> {
        let request = Request {
            intent: Intent::Read,
            bytes,
            is_global: false,
            frame,
            lanes: Mask::lane(lane),
        };
        let (pointer, cells) = self.locate_one(address, &request)?;
        // SAFETY: the request covered these bytes.
        Ok(unsafe { cells.load(pointer, bytes) })
    }
}
