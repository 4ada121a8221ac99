//! The undefined words in one warp's registers, and how computations pass them on.

use rustc_hash::FxHashMap;
use sim_events::{At, Instruction, Mask, Operation, PerLane, Register, RegisterFile, RowId, Type};

use super::doubt::{Cause, Doubt};

struct Row {
    lanes: Mask,
    /// Those of other lanes mean nothing.
    doubts: Box<PerLane<Doubt>>,
}

/// By frame and row. Only rows with an undefined word are here.
#[derive(Default)]
pub struct Registers(FxHashMap<(usize, u32), Row>);

/// For the low and the high word of a register.
pub type Halves = [Option<Doubt>; 2];

impl Registers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The lanes in which any part of the register is undefined.
    #[inline]
    pub fn lanes(&self, frame: usize, register: Register) -> Mask {
        let of = |row: RowId| {
            self.0
                .get(&(frame, row.0))
                .map_or(Mask::NONE, |it| it.lanes)
        };
        match register.is_wide() {
            true => of(register.low) | of(register.high),
            false => of(register.low),
        }
    }

    #[inline]
    pub fn halves(&self, frame: usize, register: Register, lane: usize) -> Halves {
        [register.low, register.high].map(|row| {
            let row = self.0.get(&(frame, row.0))?;
            row.lanes.contains(lane).then(|| row.doubts[lane])
        })
    }

    #[inline]
    pub fn get(&self, frame: usize, register: Register, lane: usize) -> Option<Doubt> {
        let [low, high] = self.halves(frame, register, lane);
        low.or(high)
    }

    /// Adds to what the register has; [`clear`](Self::clear) takes away.
    #[inline]
    pub fn set(&mut self, frame: usize, register: Register, lane: usize, halves: Halves) {
        for (row, doubt) in [register.low, register.high].into_iter().zip(halves) {
            if let Some(doubt) = doubt.filter(|_| row != RowId::ZERO) {
                let row = self.0.entry((frame, row.0)).or_insert_with(|| Row {
                    lanes: Mask::NONE,
                    doubts: Box::new([doubt; _]),
                });
                row.lanes |= Mask::lane(lane);
                row.doubts[lane] = doubt;
            }
        }
    }

    #[inline]
    pub fn clear(&mut self, frame: usize, register: Register, lanes: Mask) {
        for key in [register.low, register.high].map(|row| (frame, row.0)) {
            if let Some(row) = self.0.get_mut(&key) {
                row.lanes -= lanes;
                if row.lanes.is_empty() {
                    self.0.remove(&key);
                }
            }
        }
    }

    /// For lanes that leave one frame or, with `None`, all of them.
    #[inline]
    pub fn leave(&mut self, frame: Option<usize>, lanes: Mask) {
        self.0.retain(|&(own, _), row| {
            if frame.is_none_or(|frame| frame == own) {
                row.lanes -= lanes;
            }
            !row.lanes.is_empty()
        });
    }

    /// `at.lanes` reach a computation, and `enabled` execute it.
    #[inline]
    pub fn compute(
        &mut self,
        at: &At,
        instruction: &Instruction,
        kind: (Operation, Type),
        enabled: Mask,
        values: &dyn RegisterFile,
    ) {
        let frame = at.frame;
        let unsure = (instruction.guard).map_or(Mask::NONE, |it| self.lanes(frame, it)) & at.lanes;
        let sources = instruction.reads.iter();
        let touched = sources.fold(Mask::NONE, |all, &it| all | self.lanes(frame, it));
        let result = |lane: usize| match instruction.guard {
            Some(guard) if unsure.contains(lane) => (lane, [self.get(frame, guard, lane); 2]),
            _ => (lane, self.result(frame, instruction, kind, lane, values)),
        };
        let results: Vec<_> = (touched & enabled | unsure).lanes().map(result).collect();
        for &register in &instruction.writes {
            self.clear(frame, register, enabled);
            for &(lane, halves) in &results {
                self.set(frame, register, lane, halves);
            }
        }
    }

    #[inline]
    fn result(
        &self,
        frame: usize,
        instruction: &Instruction,
        (operation, ty): (Operation, Type),
        lane: usize,
        values: &dyn RegisterFile,
    ) -> Halves {
        let halves = |register: Register| self.halves(frame, register, lane);
        let doubt = |register: Register| self.get(frame, register, lane);
        let ones = match ty {
            Type::Pred => 1,
            _ => u64::MAX >> (64 - ty.bits().min(64)),
        };
        let is = |register: Register, value: u64| {
            doubt(register).is_none() && values.get(register, lane) & ones == value
        };
        let is_wide = instruction.writes.first().is_some_and(|it| it.is_wide());
        let found = match (operation, &instruction.reads[..]) {
            (Operation::Move, &[source]) if source.is_wide() == is_wide => return halves(source),
            (Operation::Select, &[yes, no, choice]) if doubt(choice).is_none() => {
                let holds = values.get(choice, lane) as u32 != 0;
                return halves(if holds { yes } else { no });
            }
            (Operation::Select, &[.., choice]) => doubt(choice),
            // Narrowing an integer drops its high word.
            (Operation::Convert, &[source]) if !is_wide && !ty.is_float() => halves(source)[0],
            // This is how a guard looks once the compiler has removed its branch.
            (Operation::And, &[a, b]) if is(a, 0) || is(b, 0) => None,
            (Operation::Or, &[a, b]) if is(a, ones) || is(b, ones) => None,
            (Operation::Multiply, &[a, b, ref added @ ..])
                if !ty.is_float() && (is(a, 0) || is(b, 0)) =>
            {
                added.iter().find_map(|&it| doubt(it))
            }
            (_, sources) => sources.iter().find_map(|&it| doubt(it)),
        };
        let moves_bits = ty != Type::Pred
            && matches!(
                operation,
                Operation::Move | Operation::And | Operation::Or | Operation::Bits
            );
        let survives = |doubt: &Doubt| match doubt.cause {
            // The compiler packs fields with their padding, and unpacks them. Bits are not followed.
            Cause::Unwritten(read) if moves_bits && read.is_gap => {
                read.bytes >= 4 && ty.bits() <= 32
            }
            Cause::Dangling => operation != Operation::Compare,
            _ => true,
        };
        let computed = |doubt: Doubt| Doubt {
            steps: doubt.steps.saturating_add(1),
            ..doubt
        };
        [found.filter(survives).map(computed); 2]
    }
}
