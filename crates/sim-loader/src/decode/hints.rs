//! Instructions about time, caches and registers, which change no result on the simulator.

use ptx_parser::{Operand, Type};
use sim_events::Register;
use simulator::alu::Opcode;
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::Op;
use simulator::tensor_ops::Aligned;

use super::Decoder;

impl<'a> Decoder<'a> {
    /// Which modifiers these may have is left to the table of forms.
    pub(super) fn hint(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        match (opcode.name, operands) {
            ("nanosleep" | "pmevent", [number]) => drop(self.source(number, Type::U32)?),
            ("prefetch" | "prefetchu", [address]) => {
                self.address(address, opcode.take_with(space_named))?;
            }
            // Launches never overlap, so the one before has always ended.
            ("griddepcontrol", []) => {}
            ("createpolicy", [policy, ..]) => {
                let policy = self.destination(policy, Type::B64)?;
                return Ok(vec![self.copy("mov.b64", policy, Register::ZERO)?]);
            }
            ("setmaxnreg", [Operand::Integer(count @ 24..=256)]) if count % 8 == 0 => {
                self.begin_aligned(opcode)?;
                return Ok(vec![Op::Aligned(Box::new(Aligned::SetRegisters(
                    *count as u32,
                )))]);
            }
            _ => return self.wrong_operands(),
        }
        Ok(Vec::new())
    }

    /// Takes `.L2::cache_hint`, and gives the operands without its policy.
    pub(super) fn without_policy(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<&'a [Operand]> {
        match (opcode.take("L2::cache_hint"), operands) {
            (true, [rest @ .., policy]) => self.source(policy, Type::B64).map(|_| rest),
            _ => Ok(operands),
        }
    }
}
