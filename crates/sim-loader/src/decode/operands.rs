//! Operands become registers: literals get rows of their own, and the rest is first computed into
//! a scratch register.

use ptx_parser::{Operand, Space, Type};
use sim_events::{Address, Register, RowId};
use simulator::load_error::Result;
use simulator::memory::address;
use simulator::program::Op;

use super::Decoder;
use super::literal::literal_bits;
use super::symbols::Symbol;
use crate::legal::operands::{literal_fits, register_fits, variable_fits};

const STACK_BASE: Register = Register::narrow(RowId::STACK_BASE);

impl<'a> Decoder<'a> {
    pub(super) fn find(&mut self, name: &'a str) -> Option<Symbol> {
        let symbol = self
            .scopes
            .get(name, &mut self.rows)
            .or_else(|| self.symbols.get(self.unit, name))?;
        if let Symbol::Variable {
            space: Space::Shared,
            address,
        } = symbol
        {
            self.uses
                .shared_slots
                .extend(address::slot_at(address as u32));
        }
        Some(symbol)
    }

    pub(super) fn symbol(&mut self, name: &'a str) -> Result<Symbol> {
        self.find(name).map_or_else(
            || self.malformed(format!("`{name:.100}` is not defined")),
            Ok,
        )
    }

    /// A named register that can hold a value of type `ty`.
    pub(super) fn register(&mut self, name: &'a str, ty: Type) -> Result<Register> {
        let Symbol::Register(register, own) = self.symbol(name)? else {
            return self.malformed(format!("`{name}` is not a register"));
        };
        if !register_fits(self.opcode, own, ty) {
            return self.malformed(format!(
                "`{name}` is a .{} register, and `{:.100}` needs a .{} there",
                own.name(),
                self.opcode,
                ty.name()
            ));
        }
        Ok(register)
    }

    pub(super) fn scratch(&mut self, ty: Type) -> Register {
        if self.scratch_in_use == self.scratch.len() {
            self.scratch.push(self.rows.register(Type::B64));
        }
        let register = self.scratch[self.scratch_in_use];
        self.scratch_in_use += 1;
        if ty.bits() > 32 {
            register
        } else {
            Register::narrow(register.low)
        }
    }

    pub(super) fn destination(&mut self, operand: &'a Operand, ty: Type) -> Result<Register> {
        match operand {
            Operand::Name(name) if name == "_" => Ok(self.scratch(ty)),
            Operand::Name(name) => self.register(name, ty),
            _ => self.wrong_operands(),
        }
    }

    /// `d` or `d|p`.
    pub(super) fn destination_pair(
        &mut self,
        operand: &'a Operand,
        ty: Type,
    ) -> Result<(Register, Option<Register>)> {
        match operand {
            Operand::Pair(first, second) if second == "_" => {
                Ok((self.destination(first, ty)?, None))
            }
            Operand::Pair(first, second) => Ok((
                self.destination(first, ty)?,
                Some(self.register(second, Type::Pred)?),
            )),
            _ => Ok((self.destination(operand, ty)?, None)),
        }
    }

    pub(super) fn source(&mut self, operand: &'a Operand, ty: Type) -> Result<Register> {
        let (name, offset) = match operand {
            Operand::Name(name) => (name, 0),
            Operand::Offset(name, offset) => (name, *offset),
            Operand::Not(name) if ty == Type::Pred => {
                let predicate = self.register(name, ty)?;
                return self.compute_scratch("not.pred", &[predicate]);
            }
            _ => {
                return literal_bits(operand, ty)
                    .filter(|_| literal_fits(self.opcode, operand, ty))
                    .map(|bits| self.rows.literal(bits))
                    .map_or_else(|| self.wrong_operands(), Ok);
            }
        };
        let symbol = self.find(name);
        let space = match symbol {
            Some(Symbol::Variable { space, .. }) => Some(space),
            Some(Symbol::Stack { .. }) => Some(Space::Local),
            _ => None,
        };
        if offset == 0 && space.is_some_and(|space| !variable_fits(self.opcode, space, ty)) {
            return self.malformed(format!(
                "`{:.100}` cannot take the address of `{name}`: use an integer `mov` first",
                self.opcode
            ));
        }
        match symbol {
            Some(Symbol::Register(..)) if offset == 0 => self.register(name, ty),
            Some(Symbol::Register(..)) => self.wrong_operands(),
            _ if ty == Type::Pred => self.register(name, ty),
            Some(Symbol::Variable { space, address }) => {
                Ok(match self.movable_slot(space, address) {
                    Some(slot) => self.rows.shared_address(slot, offset),
                    None => self.rows.literal(address.wrapping_add_signed(offset)),
                })
            }
            Some(Symbol::Function(routine)) => {
                Ok(self.rows.literal(address::of_function(routine.0)))
            }
            Some(Symbol::Stack { offset: start, .. }) => {
                let start = self
                    .rows
                    .literal(u64::from(start).wrapping_add_signed(offset));
                self.compute_scratch("add.u64", &[STACK_BASE, start])
            }
            None => self.special(name, ty),
        }
    }

    /// The slot of a shared variable whose address only a launch knows.
    pub(super) fn movable_slot(&self, space: Space, address: u64) -> Option<usize> {
        address::slot_at(address as u32)
            .filter(|_| space == Space::Shared && self.symbols.may_pack_shared)
    }

    /// Reads a special register into a scratch register.
    pub(super) fn read_special(&mut self, special: simulator::program::Special) -> Register {
        let register = self.scratch(Type::B64);
        self.emit(Op::ReadSpecial(register, special));
        register
    }

    /// An address in `space`, or a generic one.
    pub(super) fn address(
        &mut self,
        operand: &'a Operand,
        space: Option<Space>,
    ) -> Result<Address> {
        let Operand::Address { base, offset } = operand else {
            return self.wrong_operands();
        };
        self.address_of(base.as_deref(), *offset, space)
    }

    pub(super) fn address_of(
        &mut self,
        base: Option<&'a str>,
        offset: i64,
        space: Option<Space>,
    ) -> Result<Address> {
        let (own_space, base, start) = match base {
            None => (space, Register::ZERO, 0),
            Some(name) => match self.symbol(name)? {
                Symbol::Register(_, ty)
                    if ty.is_float()
                        || ty == Type::Pred
                        || ty.bits() == 32 && matches!(space, None | Some(Space::Global)) =>
                {
                    let ty = ty.name();
                    return self.malformed(format!(
                        "`{name}` is a .{ty}, which cannot hold this address"
                    ));
                }
                // A device function's parameters are on the stack.
                Symbol::Register(register, _)
                    if space == Some(Space::Param) && !self.function.is_kernel =>
                {
                    (Some(Space::Local), register, 0)
                }
                Symbol::Register(register, _) => (space, register, 0),
                Symbol::Variable {
                    space: own,
                    address,
                } if space.is_none_or(|space| space == own) => {
                    match self.movable_slot(own, address) {
                        Some(slot) => (Some(own), self.rows.shared_address(slot, 0), 0),
                        None => (Some(own), Register::ZERO, address),
                    }
                }
                Symbol::Stack { offset, .. }
                    if matches!(space, None | Some(Space::Local | Space::Param)) =>
                {
                    (Some(Space::Local), STACK_BASE, offset.into())
                }
                _ => {
                    return self.malformed(format!(
                        "`{name}` is not in the state space that `{:.100}` names",
                        self.opcode
                    ));
                }
            },
        };
        Ok(Address {
            space: own_space,
            base,
            offset: offset.wrapping_add_unsigned(start),
        })
    }
}
