//! Tells the listeners, if there are any, what a warp is doing.

use sim_events::{
    Access, At, Class, Event, Instruction, Intent, Mask, Origin, PerLane, Register, Values,
};

use super::turn::Turn;
use super::warp::Path;
use crate::memory::address;
use crate::program::Transfer;
use crate::registers::Registers;

impl<'a> Turn<'a, '_> {
    /// Announces an event of `path`'s lanes, at its instruction.
    #[inline(always)]
    pub(super) fn announce(&mut self, path: Path, event: &Event<'_>) {
        if self.resources.is_observed() {
            self.tell(path, event);
        }
    }

    #[inline(never)]
    fn tell(&mut self, path: Path, event: &Event<'_>) {
        let origin = self.warp.instruction(self.grid.program, &path).origin;
        self.resources.tell(&self.at(path, origin), event);
    }

    #[inline(always)]
    pub(super) fn at(&self, path: Path, origin: Origin) -> At {
        let callers = std::iter::successors(Some((path.frame, path.pc)), |&(frame, _)| {
            self.warp.frames[frame].caller
        });
        At {
            block: self.block.number,
            warp: self.warp.index,
            lanes: path.lanes,
            origin,
            routine: self.warp.frames[path.frame].routine,
            pc: path.pc,
            kernel_pc: callers.last().map_or(path.pc, |(_, pc)| pc),
            frame: path.frame,
        }
    }

    #[inline(always)]
    fn description(&self, path: Path) -> &'a Instruction {
        &(self.grid.program).describe(self.warp.frames[path.frame].routine)[path.pc]
    }

    /// Announces the instruction that `path` has reached, whose guard `enabled` pass.
    #[inline(always)]
    pub(super) fn announce_instruction(
        &mut self,
        path: Path,
        instruction: &Instruction,
        enabled: Mask,
        registers: &Registers,
    ) {
        let at = &self.at(path, instruction.origin);
        self.resources.tell(
            at,
            &Event::Instruction {
                instruction,
                enabled,
                registers,
            },
        );
        if instruction.guard.is_some() && instruction.class == Class::Branch {
            self.resources.tell(at, &Event::Branch { taken: enabled });
        }
    }

    /// Whether a listener wants this warp's instructions for now.
    #[inline(always)]
    pub(super) fn is_warp_followed(&self) -> bool {
        self.resources.follows(self.block.number, self.warp.index)
    }

    /// Announces what the instruction at `path` has left in `registers`.
    pub(super) fn announce_results(&mut self, path: Path, registers: &Registers) {
        for &register in &self.description(path).writes {
            self.announce_result(path, register, &registers.read(register));
        }
    }

    /// The same for lanes that have waited, whose registers are in their frame.
    #[inline(always)]
    pub(super) fn announce_late_results(&mut self, path: Path) {
        if self.grid.needs.results {
            for &register in &self.description(path).writes {
                let values = self.warp.frames[path.frame].registers.read(register);
                self.announce_result(path, register, &values);
            }
        }
    }

    fn announce_result(&mut self, path: Path, register: Register, values: &PerLane<u64>) {
        self.tell(path, &Event::Result { register, values });
    }

    /// Announces a load or a store that has been made, whose data are in `registers`.
    #[inline(never)]
    pub(super) fn announce_transfer(
        &mut self,
        path: Path,
        transfer: &Transfer,
        intent: Intent,
        addresses: &PerLane<u64>,
        registers: &Registers,
    ) {
        let (single, vector);
        let elements: &[PerLane<u64>] = if let &[register] = &transfer.registers[..] {
            single = [registers.read(register)];
            &single
        } else {
            vector = Vec::from_iter(transfer.registers.iter().map(|&each| registers.read(each)));
            &vector
        };
        let values = Values {
            elements,
            element_bytes: transfer.element_bytes,
        };
        let access = Access {
            intent,
            space: address::space_of(addresses[path.lanes.first()]),
            bytes: transfer.bytes(),
            semantics: transfer.semantics,
            scope: transfer.scope,
            addresses,
            read: (intent == Intent::Read).then_some(values),
            written: (intent == Intent::Write).then_some(values),
            failed: Mask::NONE,
            route: transfer.route,
        };
        match transfer.address.space {
            Some(_) => self.tell(path, &Event::Access(access)),
            None => self.announce_by_space(path, access),
        }
    }

    /// Announces an access once for each space that its lanes reach.
    pub(super) fn announce_by_space(&mut self, path: Path, access: Access<'_>) {
        let space_of = |lane: usize| address::space_of(access.addresses[lane]);
        let mut remaining = path.lanes;
        while !remaining.is_empty() {
            let space = space_of(remaining.first());
            let lanes = remaining.filter(|lane| space_of(lane) == space);
            let failed = access.failed & lanes;
            let part = Access {
                space,
                failed,
                ..access
            };
            self.tell(Path { lanes, ..path }, &Event::Access(part));
            remaining -= lanes;
        }
    }
}
