//! Keeps what a function's names stand for, since its comments on Rust variables use them.

use std::collections::HashSet;
use std::sync::Arc;

use ptx_parser::Space;
use ptx_parser::formula::{Operator, Term};
use sim_events::{Register, RowId};
use simulator::memory::address;
use simulator::program::Commentary;

use super::Decoder;
use super::symbols::Symbol;

impl Decoder<'_> {
    pub(super) fn commentary(&self, ptx: &Arc<str>) -> Commentary {
        // An atomic leaves its result unwritten if no instruction reads it.
        let written = self.code.iter().flat_map(|it| it.op.writes());
        let written: HashSet<RowId> = written.map(|register| register.low).collect();
        let meaning = |symbol| match symbol {
            Symbol::Register(register, _) if written.contains(&register.low) => {
                Some(vec![Term::Register(register)])
            }
            Symbol::Variable {
                space: Space::Global,
                address,
            } => Some(vec![Term::Constant(address)]),
            Symbol::Variable { space, address } if self.movable_slot(space, address).is_some() => {
                let slot = self.movable_slot(space, address)?;
                Some(vec![
                    Term::Register(Register::narrow(
                        *self.rows.shared_addresses.get(&(slot, 0))?,
                    )),
                    Term::Constant(address::window(space)),
                    Term::Binary(Operator::named("add")?),
                ])
            }
            Symbol::Variable {
                space: space @ (Space::Shared | Space::Constant),
                address,
            } => Some(vec![Term::Constant(address::window(space) + address)]),
            Symbol::Stack { offset, .. } => Some(vec![
                Term::Register(Register::narrow(RowId::STACK_BASE)),
                Term::Constant(address::window(Space::Local) + u64::from(offset)),
                Term::Binary(Operator::named("add")?),
            ]),
            _ => None,
        };
        let symbols = (self.symbols.of_unit(self.unit)).chain(self.scopes.outermost());
        Commentary {
            ptx: Arc::clone(ptx),
            first_line: self.function.line,
            names: symbols
                .filter_map(|(name, symbol)| Some((name.to_owned(), meaning(symbol)?)))
                .collect(),
            locals: Default::default(),
        }
    }
}
