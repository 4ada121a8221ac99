//! [`cp.async`](https://docs.nvidia.com/cuda/parallel-thread-execution/#data-movement-and-conversion-instructions-cp-async).
//!
//! A copy lands as late as PTX allows, at the wait, so that a kernel which forgets to wait goes
//! wrong here too.

use std::collections::VecDeque;

use sim_events::{Access, Event, Intent, Mask, PerLane, Scope, Semantics, Space, Values};

use super::Turn;
use super::fault::Result;
use super::locate::addresses;
use super::warp::Path;
use super::window::Request;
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
}

impl Copy {
    fn land(&mut self, lanes: Mask) {
        for lane in lanes.lanes() {
            // SAFETY: the targets were checked when the copy began, and only this core uses them.
            unsafe {
                self.targets[lane].copy_from_nonoverlapping(self.data[lane].as_ptr(), self.bytes)
            };
        }
        self.lanes -= lanes;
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
            self.announce_copy(path, request, &sources, &data);
        }
        for lane in (lanes - whole).lanes() {
            for at in 0..counts[lane] {
                data[lane][at as usize] =
                    self.read(sources[lane].wrapping_add(at.into()), 1, frame, lane)? as u8;
            }
        }

        let request = Request {
            intent: Intent::Write,
            bytes: copy.bytes,
            is_global: false,
            frame,
            lanes,
        };
        let addresses = addresses(registers, &copy.to);
        let targets = self.locate(registers, &copy.to, &request)?.pointers;
        self.announce_copy(path, request, &addresses, &data);
        let pending = &mut self.warp.copies;
        pending.copies.push_back(Copy {
            lanes,
            groups: pending.committed,
            targets,
            data,
            bytes: copy.bytes as usize,
        });
        if pending.copies.len() > MAX_IN_FLIGHT
            && let Some(mut oldest) = pending.copies.pop_front()
        {
            oldest.land(oldest.lanes);
        }
        Ok(())
    }

    /// Announces the read or the write of a copy.
    fn announce_copy(
        &mut self,
        path: Path,
        request: Request,
        addresses: &PerLane<u64>,
        data: &PerLane<[u8; 16]>,
    ) {
        if !self.resources.is_observed() {
            return;
        }
        let words: [PerLane<u64>; 4] = std::array::from_fn(|word| {
            data.map(|bytes| (u128::from_le_bytes(bytes) >> (32 * word)) as u64)
        });
        let values = Values {
            elements: &words[..request.bytes as usize / 4],
            element_bytes: 4,
        };
        let is_read = request.intent == Intent::Read;
        let access = Access {
            intent: request.intent,
            space: if is_read {
                Space::Global
            } else {
                Space::Shared
            },
            bytes: request.bytes,
            semantics: Semantics::Weak,
            scope: Scope::Thread,
            addresses,
            read: is_read.then_some(values),
            written: (!is_read).then_some(values),
            failed: Mask::NONE,
            is_asynchronous: true,
        };
        let lanes = request.lanes;
        self.announce(Path { lanes, ..path }, &Event::Access(access));
    }

    /// Lands the committed copies of `lanes`, but for their latest `groups` groups.
    pub(super) fn await_copies(&mut self, groups: u32, lanes: Mask) {
        let PendingCopies { committed, copies } = &mut self.warp.copies;
        copies.retain_mut(|copy| {
            copy.land(
                (copy.lanes & lanes)
                    .filter(|lane| committed[lane].wrapping_sub(copy.groups[lane]) > groups),
            );
            !copy.lanes.is_empty()
        });
    }
}
