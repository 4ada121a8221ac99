//! [`wmma.load` and `wmma.store`](https://docs.nvidia.com/cuda/parallel-thread-execution/#warp-level-matrix-instructions-wmma),
//! which become ordinary loads and stores of each lane's elements, as they do on a GPU.

use ptx_parser::{Operand, Space, Type};
use sim_events::{Address, Register};
use sim_tensor::Operand::{A, B, C, D};
use sim_tensor::{Element, Family, Product, Summing};
use simulator::alu::{self, Opcode};
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::{Op, Special};
use simulator::tensor_ops::{Aligned, SharedTile};

use super::Decoder;
use super::matrix::{register_type, take_order, take_shape};
use super::memory::plain_transfer;

/// One operand of a product, as it lies in memory.
#[derive(Clone, Copy)]
struct Stored {
    product: Product,
    operand: sim_tensor::Operand,
    is_by_rows: bool,
}

impl Stored {
    fn element(&self) -> Element {
        self.product.element(self.operand)
    }

    /// How many strides lie before an element, and how many elements more.
    fn place(&self, lane: usize, index: usize) -> (usize, usize) {
        let (row, column) = self.product.place(self.operand, lane, index);
        if self.is_by_rows {
            (row, column)
        } else {
            (column, row)
        }
    }

    /// How many of a lane's elements adjoin, and so move in one access.
    fn run(&self) -> usize {
        let most = match self.operand {
            A | B => self.element().per_register(),
            C | D => 2,
        };
        if most > 1 && self.place(0, 1) == (0, 1) {
            most
        } else {
            1
        }
    }
}

impl<'a> Decoder<'a> {
    pub(super) fn wmma(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Vec<Op>> {
        if self.need(opcode.one_of(&["load", "store", "mma"]))? == "mma" {
            return Ok(vec![self.multiply(opcode, operands)?]);
        }
        self.begin_aligned(opcode)?;
        let [m, n, k] = self.need(take_shape(opcode))?;
        let stored = Stored {
            product: Product {
                family: Family::Wmma,
                m,
                n,
                k,
                elements: [self.need(opcode.take_with(Element::named))?; 4],
                summing: Summing::Plain,
            },
            operand: self.need(opcode.choose(&[("a", A), ("b", B), ("c", C), ("d", D)]))?,
            is_by_rows: self.need(take_order(opcode))?,
        };
        let space = opcode.take_with(space_named);
        self.finish_opcode(opcode)?;

        let (element, count) = (stored.element(), stored.product.registers(stored.operand));
        let named = match (stored.operand, element) {
            (A | B, Element::F16) => 8,
            _ => count,
        };
        let shape = (named, register_type(element));
        let (registers, address, rest) = match (stored.operand, operands) {
            (D, [address, values, rest @ ..]) => {
                (self.vector(values, shape, Self::source)?, address, rest)
            }
            (_, [values, address, rest @ ..]) => (
                self.vector(values, shape, Self::destination)?,
                address,
                rest,
            ),
            _ => return self.wrong_operands(),
        };
        let address = self.address(address, space)?;
        let (rows, columns) = stored.product.extent(stored.operand);
        let stride = match rest {
            [] if stored.is_by_rows => self.rows.literal(columns as u64),
            [] => self.rows.literal(rows as u64),
            [stride] => self.source(stride, Type::U32)?,
            _ => return self.wrong_operands(),
        };
        let moves_rows = address.space == Some(Space::Shared)
            && element.bits() == 16
            && matches!(stored.operand, A | B);
        let tile = moves_rows.then_some(SharedTile { address, stride });
        let mut ops = vec![Op::Aligned(Box::new(Aligned::Meet(tile)))];
        let addresses = self.addresses_of_runs(stored, address, stride, &mut ops);
        self.move_runs(stored, &registers[..count], &addresses, &mut ops);
        for (index, &repeat) in registers.iter().enumerate().skip(count) {
            ops.push(self.copy("mov.b32", repeat, registers[index % count])?);
        }
        Ok(ops)
    }

    /// They are all computed first, since a load may overwrite the stride.
    fn addresses_of_runs(
        &mut self,
        stored: Stored,
        start: Address,
        stride: Register,
        ops: &mut Vec<Op>,
    ) -> Vec<Address> {
        let (element, lane) = (stored.element(), self.read_special(Special::Lane));
        let elements = stored.product.registers(stored.operand) * element.per_register();
        let address = |index: usize| {
            let places = std::array::from_fn(|lane| stored.place(lane, index));
            let definition = alu::parts::element_address(places, element.bits());
            let base = self.scratch(Type::U64);
            ops.push(self.repack(definition, base, &[start.base, stride, lane]));
            Address { base, ..start }
        };
        (0..elements).step_by(stored.run()).map(address).collect()
    }

    fn move_runs(
        &mut self,
        stored: Stored,
        registers: &[Register],
        addresses: &[Address],
        ops: &mut Vec<Op>,
    ) {
        let (bits, is_store) = (stored.element().bits(), stored.operand == D);
        let access = if is_store { Op::Store } else { Op::Load };
        if addresses.len() <= registers.len() {
            let runs = registers.chunks(registers.len() / addresses.len());
            let accesses = addresses.iter().zip(runs);
            return ops
                .extend(accesses.map(|(&at, run)| access(plain_transfer(at, bits.max(32), run))));
        }
        // The elements of one register lie apart.
        let (packed, word) = (stored.element().per_register(), Type::B32);
        for (&register, addresses) in registers.iter().zip(addresses.chunks(packed)) {
            let parts = Vec::from_iter(addresses.iter().map(|_| self.scratch(word)));
            for (index, (&at, &part)) in addresses.iter().zip(&parts).enumerate() {
                if is_store {
                    let cut = alu::parts::cut(word, word, (index * bits) as u32);
                    ops.push(self.repack(cut, part, &[register]));
                }
                ops.push(access(plain_transfer(at, bits, &[part])));
            }
            if !is_store {
                let join = alu::parts::join(word, &[word; 4][..packed], bits as u32);
                ops.push(self.repack(join, register, &parts));
            }
        }
    }
}
