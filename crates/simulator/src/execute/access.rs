//! Atomics, texture fetches, and the reads of system calls.

use ptx_parser::Space;
use sim_events::{Access, Intent, Mask, PerLane, Route, Scope, Semantics, Values};
use sim_report::Kind;

use super::fault::{Fault, Result};
use super::locate::addresses;
use super::turn::Turn;
use super::warp::Path;
use super::window::Request;
use crate::alu::extend;
use crate::memory::{Cells, address};
use crate::program::{Atomic, TextureFetch};
use crate::registers::Registers;

/// One texel for each of some lanes.
#[derive(Default)]
struct TexelReads {
    lanes: Mask,
    addresses: PerLane<u64>,
    channels: [PerLane<u64>; 4],
}

impl TexelReads {
    fn add(&mut self, lane: usize, address: u64, channels: [u32; 4]) {
        self.lanes |= Mask::lane(lane);
        self.addresses[lane] = address;
        for (values, bits) in self.channels.iter_mut().zip(channels) {
            values[lane] = bits.into();
        }
    }
}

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
                route: Route::Direct,
            };
            self.announce_by_space(path, access);
        }
        Ok(())
    }

    pub(super) fn fetch_texture(
        &mut self,
        registers: &mut Registers,
        fetch: &TextureFetch,
        path: Path,
    ) -> Result<()> {
        let (lanes, is_observed) = (path.lanes, self.resources.is_observed());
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
            let mut reads: Vec<TexelReads> = Vec::new();
            for lane in users.lanes() {
                let mut count = 0;
                let note = &mut |address: u64, channels: [u32; 4]| {
                    if is_observed {
                        reads.resize_with(reads.len().max(count + 1), TexelReads::default);
                        reads[count].add(lane, address, channels);
                        count += 1;
                    }
                };
                let words: [u32; 3] = std::array::from_fn(|axis| {
                    fetch
                        .coordinates
                        .get(axis)
                        .map_or(0, |register| registers.row(register.low)[lane])
                });
                texels[lane] = match fetch.is_indexed {
                    true => texture.fetch(words.map(|word| (word as i32).into()), note),
                    false => {
                        texture.sample(&words.map(f32::from_bits)[..fetch.coordinates.len()], note)
                    }
                };
            }
            let (channels, element_bytes) = texture.texel_shape();
            for read in &reads {
                let values = Values {
                    elements: &read.channels[..channels],
                    element_bytes,
                };
                let lanes = read.lanes;
                self.announce_read(
                    Path { lanes, ..path },
                    Route::Texture,
                    &read.addresses,
                    values,
                );
            }
            remaining -= users;
        }
        for (channel, destination) in fetch.destinations.iter().enumerate() {
            registers.write_row(destination.low, &texels.map(|texel| texel[channel]), lanes);
        }
        Ok(())
    }

    /// The read of a generic address by `path`'s only lane.
    pub(super) fn read(
        &mut self,
        address: u64,
        bytes: u32,
        route: Route,
        path: Path,
    ) -> Result<u64> {
        let request = Request {
            intent: Intent::Read,
            bytes,
            is_global: false,
            frame: path.frame,
            lanes: path.lanes,
        };
        let (pointer, cells) = self.locate_one(address, &request)?;
        // SAFETY: the request covered these bytes.
        let value = unsafe { cells.load(pointer, bytes) };
        if self.resources.is_observed() {
            let values = Values {
                elements: &[[value; _]],
                element_bytes: bytes,
            };
            self.announce_read(path, route, &[address; _], values);
        }
        Ok(value)
    }

    fn announce_read(
        &mut self,
        path: Path,
        route: Route,
        addresses: &PerLane<u64>,
        values: Values<'_>,
    ) {
        let access = Access {
            intent: Intent::Read,
            space: address::space_of(addresses[path.lanes.first()]),
            bytes: values.element_bytes * values.elements.len() as u32,
            semantics: Semantics::Weak,
            scope: Scope::Thread,
            addresses,
            read: Some(values),
            written: None,
            failed: Mask::NONE,
            route,
        };
        self.announce_by_space(path, access);
    }
}
