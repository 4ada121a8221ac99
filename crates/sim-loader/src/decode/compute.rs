//! Binds the instructions of [`alu`] to their registers.

use ptx_parser::{Operand, Type};
use sim_events::{Register, RowId};
use simulator::alu::{self, Definition, Flag, vectorised};
use simulator::load_error::Result;
use simulator::program::{Computation, Op};

use super::Decoder;

const CARRY: Register = Register::narrow(RowId::CARRY);

impl<'a> Decoder<'a> {
    pub(super) fn compute(&mut self, operands: &'a [Operand]) -> Result<Vec<Op>> {
        let definition = self.need(alu::define(self.opcode))?;
        let whole = definition.result;
        let (result, inputs) = match operands {
            [Operand::Vector(parts), source] if self.opcode.starts_with("mov.") => {
                return self.unpack(whole, parts, source);
            }
            [destination, Operand::Vector(parts)] if self.opcode.starts_with("mov.") => {
                return self.pack(whole, destination, parts);
            }
            [result, inputs @ ..] if inputs.len() == definition.inputs.len() => (result, inputs),
            _ => {
                return self.malformed(format!(
                    "`{}` takes {} operands, not {}",
                    self.opcode,
                    definition.inputs.len() + 1,
                    operands.len()
                ));
            }
        };

        let mut sources = inputs
            .iter()
            .zip(&definition.inputs)
            .map(|(input, &ty)| self.source(input, ty))
            .collect::<Result<Vec<_>>>()?;
        sources.extend(definition.reads_carry.then_some(CARRY));
        let (destination, flag) = match (self.destination_pair(result, whole)?, definition.flag) {
            ((destination, None), Flag::Carry) => (destination, Some(CARRY)),
            ((_, Some(_)), Flag::Nowhere | Flag::Carry) => return self.wrong_operands(),
            (pair, _) => pair,
        };
        Ok(vec![bind(
            self.opcode,
            definition,
            destination,
            flag,
            &sources,
        )])
    }

    /// Emits an instruction of the decoder's own, and gives the register with its result.
    pub(super) fn compute_scratch(
        &mut self,
        opcode: &str,
        sources: &[Register],
    ) -> Result<Register> {
        let definition = self.need(alu::define(opcode))?;
        let destination = self.scratch(definition.result);
        self.emit(bind(opcode, definition, destination, None, sources));
        Ok(destination)
    }

    fn part_type(&self, whole: Type, parts: usize) -> Result<Type> {
        match (whole.bits(), parts) {
            (64, 2) => Ok(Type::B32),
            (64, 4) | (32, 2) => Ok(Type::B16),
            (32, 4) | (16, 2) => Ok(Type::B8),
            (_, 1) => Ok(whole),
            _ => self.wrong_operands(),
        }
    }

    /// `mov.b64 d, {low, high}`
    fn pack(
        &mut self,
        whole: Type,
        destination: &'a Operand,
        parts: &'a [Operand],
    ) -> Result<Vec<Op>> {
        let part = self.part_type(whole, parts.len())?;
        let sources = parts
            .iter()
            .map(|operand| self.source(operand, part))
            .collect::<Result<Vec<_>>>()?;
        let destination = self.destination(destination, whole)?;
        if let (Type::B32, [low, high]) = (part, sources.as_slice()) {
            return Ok(vec![self.copy(
                "mov.b64",
                destination,
                Register {
                    low: low.low,
                    high: high.low,
                },
            )?]);
        }
        let definition = alu::parts::join(whole, &vec![part; parts.len()], part.bits());
        Ok(vec![self.repack(definition, destination, &sources)])
    }

    /// `mov.b64 {low, high}, a`
    fn unpack(
        &mut self,
        whole: Type,
        parts: &'a [Operand],
        source: &'a Operand,
    ) -> Result<Vec<Op>> {
        let part = self.part_type(whole, parts.len())?;
        let source = self.source(source, whole)?;
        let extract = |(index, operand): (u32, &'a Operand)| {
            let destination = self.destination(operand, part)?;
            if part == Type::B32 {
                return self.copy(
                    "mov.b32",
                    destination,
                    Register::narrow(if index == 0 { source.low } else { source.high }),
                );
            }
            let definition = alu::parts::cut(part, whole, index * part.bits());
            Ok(self.repack(definition, destination, &[source]))
        };
        (0..).zip(parts).map(extract).collect()
    }

    /// A `mov` of parts, which the SIMD `mov` of the same name does not do.
    pub(super) fn repack(
        &self,
        definition: Definition,
        destination: Register,
        sources: &[Register],
    ) -> Op {
        let computation = Box::new(Computation {
            class: alu::class(self.opcode, definition.result),
            sources: sources.to_vec(),
            destination,
            flag: None,
        });
        Op::Compute(definition.bind(destination, None, sources), computation)
    }

    pub(super) fn copy(&self, opcode: &str, destination: Register, source: Register) -> Result<Op> {
        Ok(bind(
            opcode,
            self.need(alu::define(opcode))?,
            destination,
            None,
            &[source],
        ))
    }
}

fn bind(
    opcode: &str,
    definition: Definition,
    destination: Register,
    flag: Option<Register>,
    sources: &[Register],
) -> Op {
    let fast = if flag.is_none() {
        vectorised::bind(opcode, destination, sources)
    } else {
        None
    };
    let computation = Box::new(Computation {
        class: alu::class(opcode, definition.result),
        sources: sources.to_vec(),
        destination,
        flag,
    });
    let compute = fast.unwrap_or_else(|| definition.bind(destination, flag, sources));
    Op::Compute(compute, computation)
}
