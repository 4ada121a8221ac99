//! [`mma`, `ldmatrix` and their kin](https://docs.nvidia.com/cuda/parallel-thread-execution/#warp-level-matrix-instructions),
//! and [`wgmma`](https://docs.nvidia.com/cuda/parallel-thread-execution/#asynchronous-warpgroup-level-matrix-instructions).

use ptx_parser::{Operand, Space, Type};
use sim_events::Register;
use sim_tensor::Operand::{A, B, C, D};
use sim_tensor::{Element, Family, Product, Summing};
use simulator::alu::{Opcode, double_fma};
use simulator::load_error::Result;
use simulator::memory::address::space_named;
use simulator::program::Op;
use simulator::tensor_ops::{Aligned, Fragment, Multiplication, Rows, WarpgroupOperands};

use super::Decoder;

/// Takes `m16n8k16` or the like.
pub fn take_shape(opcode: &mut Opcode<'_>) -> Option<[usize; 3]> {
    opcode.take_with(|word| {
        let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?])
    })
}

/// Takes `row`, which gives true, or `col`.
pub fn take_order(opcode: &mut Opcode<'_>) -> Option<bool> {
    opcode.choose(&[("row", true), ("col", false)])
}

fn take_elements(opcode: &mut Opcode<'_>) -> Vec<Element> {
    std::iter::from_fn(|| opcode.take_with(Element::named)).collect()
}

fn take_summing(opcode: &mut Opcode<'_>, factor: Element) -> Summing {
    let summing = match factor {
        Element::B1 if opcode.take("popc") => {
            opcode.choose(&[("and", Summing::Plain), ("xor", Summing::Xor)])
        }
        Element::S4 | Element::U4 | Element::S8 | Element::U8 => {
            opcode.choose(&[("satfinite", Summing::Saturating)])
        }
        _ => None,
    };
    summing.unwrap_or(Summing::Plain)
}

pub fn register_type(element: Element) -> Type {
    match element {
        Element::F64 => Type::B64,
        _ => Type::B32,
    }
}

impl<'a> Decoder<'a> {
    /// Takes what all these instructions have.
    pub(super) fn begin_aligned(&mut self, opcode: &mut Opcode<'_>) -> Result<()> {
        self.uses.cooperates = true;
        opcode.take("aligned");
        self.need(opcode.one_of(&["sync"])).map(drop)
    }

    /// Makes sure of an opcode before its shape and types are relied on.
    pub(super) fn finish_opcode(&self, opcode: &Opcode<'_>) -> Result<()> {
        self.need(opcode.is_used_up().then_some(()))?;
        (self.rules.objection_to_form(self.opcode)).map_or(Ok(()), |cause| self.malformed(cause))
    }

    /// A vector of `count` registers, each read by `register`.
    pub(super) fn vector(
        &mut self,
        operand: &'a Operand,
        (count, ty): (usize, Type),
        register: fn(&mut Self, &'a Operand, Type) -> Result<Register>,
    ) -> Result<Vec<Register>> {
        match operand {
            Operand::Vector(parts) if parts.len() == count => {
                parts.iter().map(|part| register(self, part, ty)).collect()
            }
            _ => self.wrong_operands(),
        }
    }

    /// A `wmma` on `f16` names eight registers for A and for B, which repeat those that it needs.
    fn fragment(
        &mut self,
        product: &Product,
        which: sim_tensor::Operand,
        operand: &'a Operand,
    ) -> Result<Fragment> {
        let (count, element) = (product.registers(which), product.element(which));
        let named = match (product.family, which, element) {
            (Family::Wmma, A | B, Element::F16) => 8,
            _ => count,
        };
        let shape = (named, register_type(element));
        let mut registers = match which {
            _ if count == 0 => Vec::new(),
            D => self.vector(operand, shape, Self::destination)?,
            _ => self.vector(operand, shape, Self::source)?,
        };
        registers.truncate(count);
        Ok(Fragment::new(product, which, registers))
    }

    fn multiplication(
        &mut self,
        product: Product,
        [a, b, c, d]: [&'a Operand; 4],
        fma: fn([u64; 3]) -> u64,
        warpgroup: Option<WarpgroupOperands>,
    ) -> Result<Aligned> {
        Ok(Aligned::Multiply(Box::new(Multiplication {
            fragments: [
                self.fragment(&product, A, a)?,
                self.fragment(&product, B, b)?,
                self.fragment(&product, C, c)?,
                self.fragment(&product, D, d)?,
            ],
            product,
            fma,
            warpgroup,
        })))
    }

    /// `mma` or `wmma.mma`.
    pub(super) fn multiply(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.begin_aligned(opcode)?;
        let [m, n, k] = self.need(take_shape(opcode))?;
        let (is_a_by_rows, is_b_by_rows) = self.need(take_order(opcode).zip(take_order(opcode)))?;
        let elements = match take_elements(opcode)[..] {
            [d, a, b, c] => [a, b, c, d],
            [d, c] if opcode.name == "wmma" => [Element::F16, Element::F16, c, d],
            _ => return self.unknown_instruction(),
        };
        let (family, m) = match (opcode.name, m, elements[0]) {
            ("wmma", ..) => (Family::Wmma, m),
            (_, 8, Element::F16) => {
                let family = Family::QuadPairs {
                    is_a_by_rows,
                    is_b_by_rows,
                };
                (family, 4 * m)
            }
            _ => (Family::Mma, m),
        };
        let product = Product {
            family,
            m,
            n,
            k,
            elements,
            summing: take_summing(opcode, elements[0]),
        };
        let fma = double_fma(opcode);
        self.finish_opcode(opcode)?;
        let [d, a, b, c] = operands else {
            return self.wrong_operands();
        };
        let multiplication = self.multiplication(product, [a, b, c, d], fma, None)?;
        Ok(Op::Aligned(Box::new(multiplication)))
    }

    /// `ldmatrix`, `stmatrix` or `movmatrix`.
    pub(super) fn move_matrices(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.begin_aligned(opcode)?;
        self.need(opcode.one_of(&["m8n8"]).and(opcode.one_of(&["b16"])))?;
        let count = opcode.choose(&[("x1", 1), ("x2", 2), ("x4", 4)]);
        let (is_transposed, space) = (opcode.take("trans"), opcode.take_with(space_named));
        self.finish_opcode(opcode)?;
        let mut rows = |address, registers, register| -> Result<Rows> {
            Ok(Rows {
                address: self.address(address, space.map(|_| Space::Shared))?,
                registers: self.vector(registers, (count.unwrap_or(1), Type::B32), register)?,
                is_transposed,
            })
        };
        let aligned = match (opcode.name, operands) {
            ("ldmatrix", [registers, address]) => {
                rows(address, registers, Self::destination).map(Aligned::LoadRows)?
            }
            ("stmatrix", [address, registers]) => {
                rows(address, registers, Self::source).map(Aligned::StoreRows)?
            }
            ("movmatrix", [destination, source]) => Aligned::Transpose {
                destination: self.destination(destination, Type::B32)?,
                source: self.source(source, Type::B32)?,
            },
            _ => return self.wrong_operands(),
        };
        Ok(Op::Aligned(Box::new(aligned)))
    }

    pub(super) fn warpgroup(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Op> {
        self.begin_aligned(opcode)?;
        self.uses.async_proxy = true;
        let action = opcode.one_of(&["mma_async", "fence", "commit_group", "wait_group"]);
        let aligned = match (self.need(action)?, operands) {
            ("mma_async", _) => self.multiply_in_warpgroup(opcode, operands)?,
            ("fence", []) => Aligned::WarpgroupFence,
            ("commit_group", []) => Aligned::WarpgroupCommit,
            ("wait_group", &[Operand::Integer(groups @ 0..)]) => {
                Aligned::WarpgroupWait(groups as u32)
            }
            _ => return self.wrong_operands(),
        };
        Ok(Op::Aligned(Box::new(aligned)))
    }

    fn multiply_in_warpgroup(
        &mut self,
        opcode: &mut Opcode<'_>,
        operands: &'a [Operand],
    ) -> Result<Aligned> {
        let [_, n, k] = self.need(take_shape(opcode))?;
        let [sum, left, right] = take_elements(opcode)[..] else {
            return self.unknown_instruction();
        };
        if left == Element::B1 {
            return self.unknown_instruction();
        }
        let summing = take_summing(opcode, left);
        self.finish_opcode(opcode)?;
        let step = if sum == Element::S32 && n > 32 { 16 } else { 8 };
        if !(8..=256).contains(&n) || n % step != 0 {
            return self.malformed(format!("no `wgmma` on these types has {n} columns"));
        }
        let [d, a, b, accumulates, options @ ..] = operands else {
            return self.wrong_operands();
        };
        let is_a_in_registers = matches!(a, Operand::Vector(_));
        let numbers = options.iter().map(|option| match option {
            Operand::Integer(number) => *number,
            _ => i64::MAX,
        });
        let (scales, transposes) = match (left.bits(), &Vec::from_iter(numbers)[..]) {
            (8, []) if sum == Element::S32 => ([1, 1], [0, 0]),
            (8 | 32, &[a, b]) if sum != Element::S32 => ([a, b], [0, 0]),
            (16, &[a, b, turn_b]) if is_a_in_registers => ([a, b], [0, turn_b]),
            (16, &[a, b, turn_a, turn_b]) if !is_a_in_registers => ([a, b], [turn_a, turn_b]),
            _ => return self.wrong_operands(),
        };
        if !matches!((scales, transposes), ([-1 | 1, -1 | 1], [0 | 1, 0 | 1])) {
            return self.wrong_operands();
        }
        let of_a = (!is_a_in_registers).then(|| self.source(a, Type::B64));
        let extras = WarpgroupOperands {
            descriptors: [of_a.transpose()?, Some(self.source(b, Type::B64)?)],
            is_transposed: transposes.map(|it| it == 1),
            is_negated: scales.map(|it| it == -1),
            accumulates: self.source(accumulates, Type::Pred)?,
        };
        let product = Product {
            family: Family::Wgmma { is_a_in_registers },
            m: 16,
            n,
            k,
            elements: [left, right, sum, sum],
            summing,
        };
        self.uses.packs_shared = true;
        self.multiplication(product, [a, b, d, d], double_fma(opcode), Some(extras))
    }
}
