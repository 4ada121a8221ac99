//! The instructions by which a kernel makes a tensor map. They become ordinary loads and stores of
//! [its fields](sim_tensor::MapField).

use ptx_parser::{Operand, Space, Type};
use sim_events::{Address, Register, Semantics};
use sim_tensor::{MapField, TensorMap};
use simulator::alu::{self, Opcode};
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::{Collective, CollectiveKind, Op, Special};
use simulator::tensor_ops::Aligned;

use super::Decoder;
use super::memory::{plain_transfer, take_scope};

impl<'a> Decoder<'a> {
    pub(super) fn tensor_map(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        match self.need(opcode.one_of(&["replace", "cp_fenceproxy"]))? {
            "replace" => Ok(vec![self.replace_field(opcode, operands)?]),
            _ => self.publish_map(opcode, operands),
        }
    }

    fn replace_field(&mut self, opcode: &mut Opcode<'_>, operands: &'a [Operand]) -> Result<Op> {
        self.need(opcode.one_of(&["tile"]).and(opcode.one_of(&["b1024"])))?;
        let field = self.need(opcode.take_with(MapField::named))?;
        let ty = self.need(opcode.ty())?;
        let (map, index, value) = match (field.count, operands) {
            (1, [map, value]) => (map, 0, value),
            (2.., [map, Operand::Integer(index @ 0..), value])
                if (*index as usize) < field.count =>
            {
                (map, *index as usize, value)
            }
            _ => return self.wrong_operands(),
        };
        let mut address = self.address(map, opcode.take_with(space_named))?;
        address.offset = address.offset.wrapping_add(field.offset(index) as _);
        let value = self.source(value, ty)?;
        Ok(Op::Store(plain_transfer(
            address,
            8 * field.bytes,
            &[value],
        )))
    }

    /// Each lane copies one word of the map from shared to global memory.
    fn publish_map(&mut self, opcode: &mut Opcode<'_>, operands: &'a [Operand]) -> Result<Vec<Op>> {
        self.begin_aligned(opcode)?;
        for word in ["global", "shared::cta", "tensormap::generic", "release"] {
            self.need(opcode.one_of(&[word]))?;
        }
        let scope = self.need(take_scope(opcode))?;
        let (to, from) = match operands {
            [to, from, Operand::Integer(bytes)] if *bytes as usize == TensorMap::BYTES => {
                (to, from)
            }
            _ => return self.wrong_operands(),
        };
        let members = self.rows.literal(u32::MAX.into());
        let sync = || {
            Op::Collective(Box::new(Collective {
                kind: CollectiveKind::Sync,
                members,
                value: Register::ZERO,
                selector: [Register::ZERO; 2],
                destination: None,
                predicate: None,
            }))
        };
        let mut ops = vec![Op::Aligned(Box::new(Aligned::Meet(None))), sync()];
        let from = self.word_of_lane(from, Space::Shared, &mut ops)?;
        let to = self.word_of_lane(to, Space::Global, &mut ops)?;
        let (word, semantics) = (self.scratch(Type::B32), Semantics::Release);
        ops.extend([
            Op::Load(plain_transfer(from, 32, &[word])),
            Op::Store(plain_transfer(to, 32, &[word])),
            sync(),
            Op::Fence { semantics, scope },
        ]);
        Ok(ops)
    }

    fn word_of_lane(
        &mut self,
        map: &'a Operand,
        space: Space,
        ops: &mut Vec<Op>,
    ) -> Result<Address> {
        let (start, lane) = (
            self.address(map, Some(space))?,
            self.read_special(Special::Lane),
        );
        let base = self.scratch(Type::U64);
        ops.push(self.repack(alu::parts::word_address(), base, &[start.base, lane]));
        Ok(Address { base, ..start })
    }
}
