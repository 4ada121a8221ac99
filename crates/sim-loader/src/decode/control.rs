//! [Branches, calls and returns](https://docs.nvidia.com/cuda/parallel-thread-execution/#control-flow-instructions).

use ptx_parser::{Operand, Statement, Type};
use simulator::alu::Opcode;
use simulator::load_error::Result;
use simulator::program::{Call, Callee, Guard, Op, Place, Slot, SystemCall};

use super::Decoder;
use super::scope::Label;
use super::symbols::Symbol;

/// Each function that the driver supplies, with its numbers of arguments and of results.
const SYSTEM_CALLS: [(&str, SystemCall, usize, usize); 4] = [
    ("vprintf", SystemCall::Printf, 2, 1),
    ("malloc", SystemCall::Malloc, 1, 1),
    ("free", SystemCall::Free, 1, 0),
    ("__assertfail", SystemCall::AssertFail, 5, 0),
];

impl<'a> Decoder<'a> {
    pub(super) fn control(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        opcode.take("uni");
        match (opcode.name, operands) {
            ("bra", [Operand::Name(label)]) => self.branch(label),
            ("call", [Operand::List(returns), rest @ ..]) => self.call(returns, rest),
            ("call", _) => self.call(&[], operands),
            ("ret", []) => Ok(Op::Return),
            ("exit", []) => Ok(Op::Exit),
            // With no debugger attached, a breakpoint ends the launch as a trap does.
            ("trap" | "brkpt", []) => Ok(Op::Trap),
            _ => self.wrong_operands(),
        }
    }

    /// A jump through a table becomes one comparison and branch for each entry.
    pub(super) fn indexed_branch(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
        guard: Option<Guard>,
    ) -> Result<()> {
        opcode.take("uni");
        self.need(
            opcode
                .one_of(&["idx"])
                .filter(|_| opcode.is_used_up() && guard.is_none()),
        )?;
        let [index, Operand::Name(table)] = operands else {
            return self.wrong_operands();
        };
        let Statement::BranchTargets { labels, .. } = &self.body[self.label(table)?] else {
            return self.wrong_operands();
        };
        let index = self.source(index, Type::U32)?;
        let scratch_in_use = self.scratch_in_use;
        for (entry, label) in (0..).zip(labels) {
            self.scratch_in_use = scratch_in_use;
            let entry = self.rows.literal(entry);
            let chosen = self.compute_scratch("setp.eq.u32", &[index, entry])?;
            self.emit_guarded(
                [self.branch(label)?],
                Some(Guard {
                    predicate: chosen.low,
                    negated: false,
                }),
            );
        }
        self.emit(Op::Trap);
        Ok(())
    }

    fn label(&self, name: &str) -> Result<Label> {
        self.scopes.label(name).map_or_else(
            || self.malformed(format!("there is no label `{name:.100}`")),
            Ok,
        )
    }

    fn branch(&self, label: &str) -> Result<Op> {
        Ok(Op::Branch {
            taken: self.label(label)?,
            otherwise: 0,
            polls: false,
        })
    }

    fn call(&mut self, returns: &'a [Operand], operands: &'a [Operand]) -> Result<Op> {
        let (name, arguments) = match operands {
            [Operand::Name(name), Operand::List(arguments), ..] => (name, arguments.as_slice()),
            [Operand::Name(name), ..] => (name, &[][..]),
            _ => return self.wrong_operands(),
        };
        let given = (arguments.len(), returns.len());
        let (target, wanted) = match self.find(name) {
            Some(Symbol::Function(routine)) if !self.symbols.functions[routine.0].is_kernel => {
                self.uses.callees.insert(routine.0);
                let callee = self.symbols.functions[routine.0];
                (
                    Callee::Routine(routine),
                    (callee.parameters.len(), callee.returns.len()),
                )
            }
            Some(_) => {
                self.uses.calls_pointers = true;
                (Callee::Pointer(self.register(name, Type::U64)?), given)
            }
            None => match SYSTEM_CALLS.iter().find(|known| known.0 == name) {
                Some(&(_, call, arguments, returns)) => {
                    self.uses.heap |= matches!(call, SystemCall::Malloc | SystemCall::Free);
                    self.uses.communicates |= self.uses.heap;
                    (Callee::System(call), (arguments, returns))
                }
                None => {
                    return self.malformed(format!(
                        "the function `{name:.100}` is called but not defined"
                    ));
                }
            },
        };
        if given != wanted {
            return self.malformed(format!(
                "`{name}` has {} arguments and {} results, and this call has {} and {}",
                wanted.0, wanted.1, given.0, given.1
            ));
        }
        let arguments = arguments
            .iter()
            .map(|argument| self.argument(argument))
            .collect::<Result<_>>()?;
        let returns = returns.iter().map(|result| match result {
            Operand::Name(name) => self.slot_named(name),
            _ => self.wrong_operands(),
        });
        Ok(Op::Call(Box::new(Call {
            target,
            arguments,
            returns: returns.collect::<Result<_>>()?,
        })))
    }

    fn argument(&mut self, operand: &'a Operand) -> Result<Slot> {
        let ty = match operand {
            Operand::Name(name) => return self.slot_named(name),
            Operand::F32(_) => Type::B32,
            _ => Type::B64,
        };
        Ok(Slot {
            place: Place::Register(self.source(operand, ty)?),
            bytes: ty.bytes(),
        })
    }
}
