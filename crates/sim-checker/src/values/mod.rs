//! Follows undefined values from where they arise to where they are used, as Valgrind's Memcheck does,
//! but by words and not by bits.
//!
//! One arises in a read of memory that nothing has written, in a shuffle from a lane that takes no
//! part, and when a function returns a pointer to its own variable. Making one is no mistake:
//! compilers read ahead of a guard, and every warp reduction shuffles from beyond its end. Using one
//! is: to branch, as an address or a mask, in an atomic, to print, or by storing it for others to see.
//!
//! A warp's instructions are heard only while its registers hold such a value.

mod doubt;
mod fields;
mod matrices;
mod memory;
mod registers;
mod stack;

use rustc_hash::FxHashMap;
use sim_events::{
    At, Class, Cooperation, Instruction, LaunchView, Mask, Matrix, Passage, PerLane, Place,
    Register, RegisterFile, Sources,
};

use self::doubt::{Cause, Doubt};
use self::fields::Fields;
use self::registers::{Halves, Registers};
use self::stack::Stack;
use crate::findings::{Culprit, Findings};
use crate::per_block::PerBlock;

pub struct Values<'a> {
    launch: &'a dyn LaunchView,
    /// By block and warp, those whose registers hold an undefined value.
    warps: FxHashMap<(u64, usize), Registers>,
    /// By warp.
    stacks: PerBlock<Vec<Stack>>,
    fields: Fields,
    sources: FxHashMap<Matrix, Sources>,
    /// The lanes of the latest instruction whose address dangles. If the stack has not grown over
    /// it again, the executor refuses the access and says so itself.
    dangling: Vec<(usize, Doubt)>,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            warps: FxHashMap::default(),
            stacks: PerBlock::default(),
            fields: Fields::default(),
            sources: FxHashMap::default(),
            dangling: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn follows(&self, block: u64, warp: usize) -> bool {
        !self.warps.is_empty() && self.warps.contains_key(&(block, warp))
    }

    #[inline]
    fn stack(&mut self, at: &At) -> &mut Stack {
        let stacks = self.stacks.of(at.block);
        if stacks.len() <= at.warp {
            stacks.resize_with(at.warp + 1, Stack::default);
        }
        &mut stacks[at.warp]
    }

    #[inline]
    fn halves(&self, at: &At, register: Register, lane: usize) -> Halves {
        let registers = self.warps.get(&(at.block, at.warp));
        registers.map_or([None; 2], |it| it.halves(at.frame, register, lane))
    }

    #[inline]
    fn set(&mut self, at: &At, register: Register, lane: usize, halves: Halves) {
        if halves.iter().any(Option::is_some) {
            let registers = self.warps.entry((at.block, at.warp)).or_default();
            registers.set(at.frame, register, lane, halves);
        }
    }

    /// Changes the registers of a warp that is followed, and lets it go once they are all defined.
    #[inline]
    fn edit(&mut self, at: &At, change: impl FnOnce(&mut Registers)) {
        if let Some(registers) = self.warps.get_mut(&(at.block, at.warp)) {
            change(registers);
            if registers.is_empty() {
                self.warps.remove(&(at.block, at.warp));
            }
        }
    }

    /// The undefined values that `at`'s lanes have in a register.
    #[inline]
    fn doubts(&self, at: &At, register: Register) -> Vec<(usize, Doubt)> {
        let Some(registers) = self.warps.get(&(at.block, at.warp)) else {
            return Vec::new();
        };
        let lanes = (registers.lanes(at.frame, register) & at.lanes).lanes();
        let doubt = |lane| Some((lane, registers.get(at.frame, register, lane)?));
        lanes.filter_map(doubt).collect()
    }

    /// `at`'s lanes do something with a register that needs it to be defined. A pointer that dangles is.
    #[inline]
    fn require(&self, at: &At, register: Register, verb: &str, findings: &mut Findings<'_>) {
        for (lane, doubt) in self.doubts(at, register) {
            if !matches!(doubt.cause, Cause::Dangling) {
                doubt.report(Culprit::at(at, lane), verb, self.launch, findings);
            }
        }
    }

    /// Only for a warp that is [followed](Self::follows).
    #[inline]
    pub fn instruction(
        &mut self,
        at: &At,
        instruction: &Instruction,
        enabled: Mask,
        values: &dyn RegisterFile,
        findings: &mut Findings<'_>,
    ) {
        if let Class::Compute(operation, ty) = instruction.class {
            return self.edit(at, |it| {
                it.compute(at, instruction, (operation, ty), enabled, values)
            });
        }
        if let Some(guard) = instruction.guard {
            self.require(at, guard, "branches on", findings);
        }
        let at = &At {
            lanes: enabled,
            ..*at
        };
        for address in &instruction.addresses {
            self.require(at, address.base, "takes an address from", findings);
            self.dangling = self.doubts(at, address.base);
            self.dangling
                .retain(|(_, it)| matches!(it.cause, Cause::Dangling));
        }
        let verb = match instruction.class {
            Class::Atomic => Some("gives an atomic"),
            Class::Matrix if !enabled.is_empty() => return self.mix(at, instruction, values),
            Class::Store if instruction.matrix.is_some() => Some("stores"),
            Class::Texture | Class::AsyncCopy | Class::BulkCopy => Some("takes an address from"),
            Class::Barrier | Class::Mbarrier => Some("gives a barrier"),
            // These are dealt with when they complete.
            Class::Collective | Class::Call => return,
            _ => None,
        };
        if let Some(verb) = verb {
            (instruction.reads.iter()).for_each(|&it| self.require(at, it, verb, findings));
        }
        self.clear_results(at, instruction);
    }

    #[inline]
    fn clear_results(&mut self, at: &At, instruction: &Instruction) {
        self.edit(at, |registers| {
            (instruction.writes.iter()).for_each(|&it| registers.clear(at.frame, it, at.lanes));
        });
    }

    #[inline]
    pub fn collective(
        &mut self,
        at: &At,
        kind: Cooperation<'_>,
        masks: &PerLane<u32>,
        present: Mask,
        findings: &mut Findings<'_>,
    ) {
        let members = |lane: usize| Mask(masks[lane]) & present | Mask::lane(lane);
        let idle = match kind {
            Cooperation::Shuffle { sources } => {
                (at.lanes).filter(|lane| !members(lane).contains(sources[lane].into()))
            }
            _ => Mask::NONE,
        };
        if idle.is_empty() && !self.follows(at.block, at.warp) {
            return;
        }
        let instruction = &self.launch.code_of(at.routine)[at.pc];
        let [value, selector, _, mask] = instruction.reads[..] else {
            return;
        };
        self.require(at, mask, "takes a mask from", findings);
        let given = self.doubts(at, value);
        let given_by = |lanes: Mask| given.iter().find(|it| lanes.contains(it.0)).map(|it| it.1);
        let result = |lane: usize| match kind {
            Cooperation::Shuffle { sources } if idle.contains(lane) => {
                let (source, mask) = (sources[lane], masks[lane]);
                Some(Doubt::new(
                    Culprit::at(at, lane),
                    Cause::IdleLane { lane: source, mask },
                ))
            }
            Cooperation::Shuffle { sources } => {
                given_by(Mask::lane(sources[lane].into())).or(self.halves(at, selector, lane)[0])
            }
            _ => given_by(members(lane)),
        };
        let results: Vec<_> = at.lanes.lanes().map(|lane| (lane, result(lane))).collect();
        self.clear_results(at, instruction);
        // A shuffle's second result says only whether its source is in range.
        if let Some(&register) = instruction.writes.first() {
            for (lane, doubt) in results {
                self.set(at, register, lane, [doubt; 2]);
            }
        }
    }

    #[inline]
    pub fn call(&mut self, at: &At, passage: &Passage<'_>) {
        let [start, end] = passage.stack;
        self.stack(at).reset(start, end - start, at.lanes);
        self.pass(at, passage);
    }

    #[inline]
    pub fn leave_function(&mut self, at: &At, passage: &Passage<'_>) {
        self.pass(at, passage);
        let [start, end] = passage.stack;
        for passed in passage.values.iter().filter(|it| it.bytes >= 8) {
            let dangles = |lane: usize| (start..end).contains(&passed.values[lane]);
            for lane in at.lanes.filter(dangles).lanes() {
                let doubt = Doubt::new(Culprit::at(at, lane), Cause::Dangling);
                self.put(
                    &At {
                        frame: passage.frame,
                        ..*at
                    },
                    passed.to,
                    8,
                    lane,
                    [Some(doubt); 2],
                );
            }
        }
        if passage.frame != at.frame {
            self.edit(at, |it| it.leave(Some(at.frame), at.lanes));
        }
    }

    #[inline]
    fn pass(&mut self, at: &At, passage: &Passage<'_>) {
        let there = &At {
            frame: passage.frame,
            ..*at
        };
        for passed in passage.values {
            let bytes = u64::from(passed.bytes);
            match (passed.from, passed.to) {
                (Place::Local(from), Place::Local(to)) => {
                    self.stack(at).copy(from, to, bytes, at.lanes);
                    continue;
                }
                (_, Place::Local(to)) => self.stack(at).define(to, bytes, at.lanes),
                (_, Place::Register(to)) => self.edit(at, |it| it.clear(there.frame, to, at.lanes)),
            }
            for lane in at.lanes.lanes() {
                let halves = match passed.from {
                    Place::Register(from) => self.halves(at, from, lane),
                    Place::Local(from) => {
                        let stack = self.stack(at);
                        let is_undefined = !stack.defined(from, bytes).contains(lane);
                        [stack.doubt(from, lane).filter(|_| is_undefined); 2]
                    }
                };
                self.put(there, passed.to, bytes, lane, halves);
            }
        }
    }

    #[inline]
    fn put(&mut self, at: &At, place: Place, bytes: u64, lane: usize, halves: Halves) {
        match place {
            Place::Register(register) => self.set(at, register, lane, halves),
            Place::Local(address) => {
                for (word, doubt) in (0..bytes.div_ceil(4)).zip(halves) {
                    if let Some(doubt) = doubt {
                        self.stack(at)
                            .store(address + 4 * word, bytes.min(4), lane, doubt);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn exit(&mut self, at: &At) {
        self.edit(at, |it| it.leave(None, at.lanes));
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.stacks.end(block);
    }
}
