//! The Rust variables at an instruction, in terms of the simulator's registers.

use std::sync::Arc;

use ptx_parser::locals::{Locals, Piece};
use sim_events::{Class, Pc, Register, RoutineId, Variable};

use crate::program::Program;

impl Program {
    pub fn variables_at(&self, routine: RoutineId, pc: Pc) -> Vec<Variable> {
        let code = self.describe(routine);
        let (Some(commentary), Some(here)) = (&self.routines[routine.0].commentary, code.get(pc))
        else {
            return Vec::new();
        };
        let locals = commentary.locals.get_or_init(|| {
            let last_line = code.iter().map(|it| it.origin.ptx_line).max();
            Locals::read(
                &commentary.ptx,
                commentary.first_line..=last_line.unwrap_or(0),
            )
        });
        // The comments tell how things stand before a line of PTX, which may be several steps. A jump
        // that the simulator has added counts as one more step of the line before it.
        let line = here.origin.ptx_line;
        let earlier = code[..pc].iter().rev();
        let same_line = earlier.take_while(|it| it.origin.ptx_line == line);
        let changed = Vec::from_iter(same_line.flat_map(|it| &it.writes));
        // Lanes come to such a jump from all over a loop, and nothing is known to hold for them all.
        let is_latch = here.class == Class::Branch
            && (code[..pc].last()).is_some_and(|it| it.origin.ptx_line == line)
            && (code.iter()).any(|it| it.class == Class::Branch && it.successors.contains(&pc));
        let resolve = |piece: &Piece<String>| {
            let formula = (piece.formula).resolve(|name| commentary.names.get(name).cloned())?;
            let is_changed = |it: &Register| changed.contains(&it);
            let is_stale = is_latch || formula.registers().any(is_changed);
            (!is_stale).then_some(Piece {
                offset: piece.offset,
                bytes: piece.bytes,
                is_in_memory: piece.is_in_memory,
                formula,
            })
        };
        let variable = |(id, local, pieces): (_, _, Vec<_>)| Variable {
            id,
            local: Arc::clone(local),
            pieces: pieces.into_iter().filter_map(resolve).collect(),
        };
        locals.at(line).into_iter().map(variable).collect()
    }
}
