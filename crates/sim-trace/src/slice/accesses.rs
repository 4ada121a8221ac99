//! Undoes loads, stores, atomics, texture fetches and asynchronous copies.

use std::ops::Range;

use sim_events::{Intent, Mask, PerLane, Register, Route, RowId, Space, WARP_SIZE};
use sim_report::story::Role;

use super::registers::rows;
use super::state::{Here, Slicer};
use crate::live::{self, Byte, Owners};
use crate::log::Access;
use crate::steps::{Act, Key, ROOT};

/// Stand for the four words that an asynchronous copy carries in no register.
const IN_FLIGHT: u32 = u32::MAX - 4;

/// The part of each lane's bytes that one register holds, and that register's rows.
struct Piece {
    offsets: Range<u64>,
    rows: Vec<RowId>,
}

fn pieces(access: &Access, registers: &[Register]) -> Vec<Piece> {
    let size = u64::from(access.element_bytes);
    let piece = |index: u64| {
        let rows = match access.route {
            Route::AsyncCopy | Route::Bulk => vec![RowId(IN_FLIGHT + (index % 4) as u32)],
            Route::Fill => Vec::new(),
            _ => (registers.get(index as usize).into_iter())
                .flat_map(|&it| rows(it))
                .collect(),
        };
        Piece {
            offsets: index * size..(index + 1) * size,
            rows,
        }
    };
    (0..u64::from(access.bytes) / size).map(piece).collect()
}

impl<'a> Slicer<'a> {
    pub(super) fn undo_access(
        &mut self,
        here: &Here<'a>,
        access: &Access,
        block: &mut live::Block,
    ) {
        let pattern = &self.recording.patterns[access.pattern as usize];
        let addresses = pattern.map(|offset| access.base.wrapping_add(offset));
        let mut used = PerLane::<Owners>::default();
        match access.intent {
            _ if here.instruction.matrix.is_some() => {
                self.undo_matrix_access(here, access, &addresses, block, &mut used)
            }
            Intent::Read => self.undo_read(here, access, &addresses, block, &mut used),
            _ if !here.stint.is_detailed => self.miss_write(here, access, &addresses),
            _ => self.undo_write(here, access, &addresses, block, &mut used),
        }
        if used.iter().all(|it| it.is_empty()) {
            return;
        }
        let indexing = used.map(|it| Owners {
            as_index: it.as_data | it.as_index,
            ..Owners::default()
        });
        let bases = here.instruction.addresses.iter().map(|it| it.base);
        let coordinates = here
            .instruction
            .reads
            .iter()
            .copied()
            .filter(|_| matches!(access.route, Route::Texture | Route::Bulk | Route::Fill));
        for row in bases.chain(coordinates).flat_map(rows) {
            block
                .registers
                .add(here.frame(), row, here.entry.lanes, &indexing);
        }
    }

    fn memory<'m>(
        &'m mut self,
        block: &'m mut live::Block,
        space: Space,
        thread: (u8, usize),
    ) -> &'m mut live::Memory {
        match space {
            Space::Shared => &mut block.shared,
            Space::Local => block.local.entry(thread).or_default(),
            _ => &mut self.global,
        }
    }

    fn miss_write(&mut self, here: &Here<'a>, access: &Access, addresses: &PerLane<u64>) {
        for address in here.entry.lanes.lanes().map(|lane| addresses[lane]) {
            let range = address..address + u64::from(access.bytes);
            if !self.global.owners(range.clone()).is_empty() {
                self.missed.insert(here.stint.block);
                if access.intent == Intent::Write {
                    self.global.take(range, |_, _| {});
                }
            }
        }
    }

    /// Notes one lane's part of an access as a step, unless the memory is its own.
    pub(super) fn step(
        &mut self,
        here: &Here<'a>,
        access: &Access,
        role: Role,
        (lane, start): (usize, u64),
        offsets: Range<u64>,
        owners: Owners,
    ) -> Owners {
        let address = start + offsets.start;
        let buffer = here
            .launch
            .buffer_at(address)
            .map(|it| &here.launch.buffers[it]);
        let Some(buffer) = buffer.filter(|_| access.space != Space::Local) else {
            return owners;
        };
        let value = |after| here.stint.value(access, lane, after) >> (8 * offsets.start);
        let act = Act {
            launch: here.stint.block.0,
            thread: here.thread(lane),
            buffer: Some(buffer),
            address,
            bytes: (offsets.end - offsets.start) as u32,
            value: value(role != Role::Read),
            before: (role == Role::Atomic).then(|| value(false)),
            source: None,
            notation: None,
        };
        let is_overtaken = self
            .last_writes
            .last()
            .is_some_and(|it| it.address == address);
        if owners.as_data & ROOT.as_data != 0 && !is_overtaken {
            self.last_writes.push(act);
        }
        let key = Key {
            role,
            kernel: &here.launch.kernel,
            location: here.location,
            buffer: Some(buffer),
        };
        let causes = self.steps.add(key, act, owners);
        if access.space == Space::Constant {
            self.steps.from_host |= causes.as_data;
            self.steps.add_input(buffer, address, act.bytes, causes);
        }
        causes
    }

    /// One lane has read these bytes, for `owners`.
    pub(super) fn read(
        &mut self,
        here: &Here<'a>,
        access: &Access,
        block: &mut live::Block,
        (lane, start): (usize, u64),
        offsets: Range<u64>,
        owners: Owners,
    ) -> Owners {
        let owners = self.step(
            here,
            access,
            Role::Read,
            (lane, start),
            offsets.clone(),
            owners,
        );
        if access.early.contains(lane) {
            self.steps.unlanded |= owners.as_data;
        } else if !matches!(access.space, Space::Constant | Space::Param) {
            let range = start + offsets.start..start + offsets.end;
            let read_at = Some((here.stint.block.0 as u32, range.start));
            let memory = self.memory(block, access.space, (here.entry.warp, lane));
            memory.add(range, Byte { owners, read_at });
        }
        owners
    }

    fn undo_read(
        &mut self,
        here: &Here<'a>,
        access: &Access,
        addresses: &PerLane<u64>,
        block: &mut live::Block,
        used: &mut PerLane<Owners>,
    ) {
        let (frame, lanes) = (here.frame(), here.entry.lanes);
        for Piece { offsets, rows } in pieces(access, &here.instruction.writes).into_iter().rev() {
            let live = rows.iter().fold(Mask::NONE, |all, &row| {
                all | block.registers.lanes(frame, row)
            }) & lanes;
            if live.is_empty() {
                continue;
            }
            let mut halves: [PerLane<Owners>; 2] = Default::default();
            for (&row, owners) in rows.iter().zip(&mut halves) {
                block.registers.take(frame, row, lanes, owners);
                // A fetch may blend several texels. Its own entry, which is earlier, ends the wait.
                if access.route == Route::Texture {
                    block.registers.add(frame, row, lanes, owners);
                }
            }
            for lane in (0..WARP_SIZE).rev().filter(|&lane| live.contains(lane)) {
                let Range { start, end } = offsets;
                let [low, high] = [halves[0][lane], halves[1][lane]];
                let needed = match end - start {
                    8 if high.is_empty() => start..start + 4,
                    8 if low.is_empty() => start + 4..end,
                    _ => start..end,
                };
                used[lane] |= self.read(
                    here,
                    access,
                    block,
                    (lane, addresses[lane]),
                    needed,
                    low | high,
                );
            }
        }
    }

    fn undo_write(
        &mut self,
        here: &Here<'a>,
        access: &Access,
        addresses: &PerLane<u64>,
        block: &mut live::Block,
        used: &mut PerLane<Owners>,
    ) {
        let (frame, lanes, warp) = (here.frame(), here.entry.lanes, here.entry.warp);
        // The highest lane wrote last.
        let order = || {
            (0..WARP_SIZE)
                .rev()
                .filter(move |&lane| lanes.contains(lane))
        };
        if access.intent == Intent::Update {
            let mut results = PerLane::<Owners>::default();
            for row in here.instruction.writes.iter().flat_map(|&it| rows(it)) {
                block.registers.take(frame, row, lanes, &mut results);
            }
            let offsets = 0..u64::from(access.bytes);
            let mut operands = PerLane::<Owners>::default();
            for lane in order() {
                let (start, range) = (
                    addresses[lane],
                    addresses[lane]..addresses[lane] + offsets.end,
                );
                let owners = self
                    .memory(block, access.space, (warp, lane))
                    .owners(range.clone());
                if !owners.is_empty() && !access.failed.contains(lane) {
                    operands[lane] = self.step(
                        here,
                        access,
                        Role::Atomic,
                        (lane, start),
                        offsets.clone(),
                        owners,
                    );
                    let read_at = Some((here.stint.block.0 as u32, start));
                    self.memory(block, access.space, (warp, lane))
                        .add(range, Byte { owners, read_at });
                }
                if !results[lane].is_empty() {
                    used[lane] = self.read(
                        here,
                        access,
                        block,
                        (lane, start),
                        offsets.clone(),
                        results[lane],
                    );
                }
                used[lane] |= operands[lane];
            }
            if access.route == Route::Bulk {
                let carriers = pieces(access, &[]).into_iter().flat_map(|it| it.rows);
                return carriers.for_each(|row| block.registers.add(frame, row, lanes, &operands));
            }
            // A compare-and-swap stores its last operand.
            for row in here
                .instruction
                .reads
                .last()
                .into_iter()
                .flat_map(|&it| rows(it))
            {
                block.registers.add(frame, row, lanes, &operands);
            }
            return;
        }
        let is_needed = |lane: usize| {
            let range = addresses[lane]..addresses[lane] + u64::from(access.bytes);
            let memory = match access.space {
                Space::Shared => Some(&block.shared),
                Space::Local => block.local.get(&(warp, lane)),
                _ => Some(&self.global),
            };
            memory.is_some_and(|it| !it.is_empty() && !it.owners(range).is_empty())
        };
        let needed = lanes.filter(is_needed);
        if needed.is_empty() {
            return;
        }
        for Piece { offsets, rows } in pieces(access, &here.instruction.reads).into_iter().rev() {
            let mut halves: [PerLane<Owners>; 2] = Default::default();
            for lane in order().filter(|&lane| needed.contains(lane)) {
                let start = addresses[lane];
                let (mut owners, mut taken) = (Owners::default(), offsets.end..offsets.start);
                let memory = self.memory(block, access.space, (warp, lane));
                memory.take(start + offsets.start..start + offsets.end, |at, byte| {
                    owners |= byte.owners;
                    taken = taken.start.min(at - start)..taken.end.max(at - start + 1);
                });
                if owners.is_empty() {
                    continue;
                }
                let causes = self.step(
                    here,
                    access,
                    Role::Write,
                    (lane, start),
                    taken.clone(),
                    owners,
                );
                used[lane] |= causes;
                for half in (taken.start - offsets.start) / 4
                    ..(taken.end - offsets.start).div_ceil(4).min(2)
                {
                    halves[half as usize][lane] = causes;
                }
            }
            for (&row, owners) in rows.iter().zip(&halves) {
                block.registers.add(frame, row, needed, owners);
            }
        }
    }
}
