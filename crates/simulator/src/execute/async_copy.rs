//! [`cp.async`](https://docs.nvidia.com/cuda/parallel-thread-execution/#data-movement-and-conversion-instructions-cp-async).
//!
//! A copy lands as late as PTX allows, at the wait, so that a kernel which forgets to wait goes
//! wrong here too.

use std::collections::VecDeque;

use sim_events::{
    Access, At, Event, Intent, Mask, PerLane, Route, Scope, Semantics, Space, Values,
};

use super::fault::Result;
use super::locate::addresses;
use super::warp::Path;
use super::window::Request;
use super::{Resources, Turn};
use crate::program::AsyncCopy;
use crate::registers::Registers;

/// With more than this in flight, a warp's oldest copy lands unasked.
const MAX_IN_FLIGHT: usize = 256;

#[derive(Default)]
pub struct PendingCopies {
    /// How many groups each lane has committed.
    committed: PerLane<u32>,
    copies: VecDeque<Copy>,
}

struct Copy {
    lanes: Mask,
    groups: PerLane<u32>,
    /// Into the block's shared memory, which never moves.
    targets: PerLane<*mut u8>,
    data: PerLane<[u8; 16]>,
    bytes: usize,
    heard: Option<Box<Heard>>,
}

/// What listeners are told of a copy, when it starts and again when it lands.
struct Heard {
    at: At,
    sources: PerLane<u64>,
    /// The lanes whose source is not partial.
    whole: Mask,
    targets: PerLane<u64>,
}

impl Copy {
    fn announce(&self, lanes: Mask, has_landed: bool, resources: &mut Resources<'_>) {
        let Some(heard) = &self.heard else {
            return;
        };
        let words: [PerLane<u64>; 4] = std::array::from_fn(|word| {
            (self.data).map(|bytes| (u128::from_le_bytes(bytes) >> (32 * word)) as u64)
        });
        let values = Values {
            elements: &words[..self.bytes / 4],
            element_bytes: 4,
        };
        for (intent, space, addresses, lanes) in [
            (
                Intent::Read,
                Space::Global,
                &heard.sources,
                lanes & heard.whole,
            ),
            (Intent::Write, Space::Shared, &heard.targets, lanes),
        ] {
            let access = Access {
                intent,
                space,
                bytes: self.bytes as u32,
                semantics: Semantics::Weak,
                scope: Scope::Thread,
                addresses,
                read: (intent == Intent::Read).then_some(values),
                written: (intent == Intent::Write).then_some(values),
                failed: Mask::NONE,
                route: Route::AsyncCopy,
            };
            let event = match has_landed {
                true => Event::Landing(access),
                false => Event::Access(access),
            };
            if !lanes.is_empty() {
                resources.tell(&At { lanes, ..heard.at }, &event);
            }
        }
    }

    fn land(&mut self, lanes: Mask, resources: &mut Resources<'_>) {
        for lane in lanes.lanes() {
            // SAFETY: the targets were checked when the copy began, and only this core uses them.
            unsafe {
                self.targets[lane].copy_from_nonoverlapping(self.data[lane].as_ptr(), self.bytes)
            };
        }
        self.lanes -= lanes;
        if !lanes.is_empty() {
            self.announce(lanes, true, resources);
        }
    }
}

impl PendingCopies {
    pub fn commit(&mut self, lanes: Mask) {
        for lane in lanes.lanes() {
            self.committed[lane] = self.committed[lane].wrapping_add(1);
        }
    }

    pub fn clear(&mut self) {
        self.copies.clear();
    }
}

impl Turn<'_, '_> {
    pub(super) fn start_copy(
        &mut self,
        registers: &Registers,
        copy: &AsyncCopy,
        path: Path,
    ) -> Result<()> {
        let Path { frame, lanes, .. } = path;
        let (sources, counts) = (
            addresses(registers, &copy.from),
            registers.row(copy.source_bytes.low),
        );
        let mut data = PerLane::<[u8; 16]>::default();
        let whole = lanes.filter(|lane| counts[lane] >= copy.bytes);
        if !whole.is_empty() {
            let request = Request {
                intent: Intent::Read,
                bytes: copy.bytes,
                is_global: true,
                frame,
                lanes: whole,
            };
            let located = self.locate(registers, &copy.from, &request)?;
            for lane in whole.lanes() {
                for at in (0..copy.bytes as usize).step_by(4) {
                    // SAFETY: the request covered these bytes.
                    let word =
                        unsafe { located.cells.load(located.pointers[lane].add(at), 4) } as u32;
                    data[lane][at..at + 4].copy_from_slice(&word.to_le_bytes());
                }
            }
        }
        for lane in (lanes - whole).lanes() {
            for at in 0..counts[lane] {
                let own = Path {
                    lanes: Mask::lane(lane),
                    ..path
                };
                let address = sources[lane].wrapping_add(at.into());
                data[lane][at as usize] = self.read(address, 1, Route::AsyncCopy, own)? as u8;
            }
        }

        let request = Request {
            intent: Intent::Write,
            bytes: copy.bytes,
            is_global: false,
            frame,
            lanes,
        };
        let targets = self.locate(registers, &copy.to, &request)?.pointers;
        let heard = self.resources.is_observed().then(|| {
            Box::new(Heard {
                at: self.at(path, self.warp.instruction(self.grid.program, &path).origin),
                sources,
                whole,
                targets: addresses(registers, &copy.to),
            })
        });
        let pending = &mut self.warp.copies;
        let copy = Copy {
            lanes,
            groups: pending.committed,
            targets,
            data,
            bytes: copy.bytes as usize,
            heard,
        };
        copy.announce(lanes, false, self.resources);
        pending.copies.push_back(copy);
        if pending.copies.len() > MAX_IN_FLIGHT
            && let Some(mut oldest) = pending.copies.pop_front()
        {
            oldest.land(oldest.lanes, self.resources);
        }
        Ok(())
    }

    /// Lands the committed copies of `lanes`, but for their latest `groups` groups.
    pub(super) fn await_copies(&mut self, groups: u32, lanes: Mask) {
        let PendingCopies { committed, copies } = &mut self.warp.copies;
        copies.retain_mut(|copy| {
            let is_due = |lane: usize| committed[lane].wrapping_sub(copy.groups[lane]) > groups;
            copy.land((copy.lanes & lanes).filter(is_due), self.resources);
            !copy.lanes.is_empty()
        });
    }
}
