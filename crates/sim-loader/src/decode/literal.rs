//! The bits of a number that is written in the PTX.

use ptx_parser::{Operand, Type};
use simulator::alu::{Format, extend};

/// The bits of a literal, as an operand of type `ty`.
pub fn literal_bits(literal: &Operand, ty: Type) -> Option<u64> {
    let (bits, own) = match *literal {
        Operand::Integer(value) if ty == Type::Pred => {
            return Some(extend(ty, (value != 0).into()));
        }
        Operand::Integer(value) if matches!(ty, Type::F32 | Type::F64) => {
            ((value as f64).to_bits(), Format::Double)
        }
        Operand::Integer(value) => return Some(value as u64),
        Operand::F32(bits) => (bits.into(), Format::Single),
        Operand::F64(bits) => (bits, Format::Double),
        _ => return None,
    };
    match Format::of(ty) {
        Some(format) if format != own => Some(format.nearest(own.value(bits))),
        _ => (ty.bits() == own.bits()).then_some(bits),
    }
}
