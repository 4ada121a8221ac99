//! [Integer arithmetic](https://docs.nvidia.com/cuda/parallel-thread-execution/#integer-arithmetic-instructions)
//! and its [extended-precision](https://docs.nvidia.com/cuda/parallel-thread-execution/#extended-precision-integer-arithmetic-instructions) forms.

use ptx_parser::Type::{self, S16, S32, S64, U16, U32, U64};

use super::numbers::{number, saturate};
use super::{Definition, Flag, Opcode, extend};

pub fn define(opcode: &mut Opcode<'_>) -> Option<Definition> {
    let ty = opcode.ty_among(&[U16, U32, U64, S16, S32, S64])?;
    let binary = |f: fn(i128, i128) -> i128| {
        Definition::new(ty, &[ty, ty], move |[a, b, ..]| {
            f(number(ty, a), number(ty, b)) as u64
        })
    };
    let writes_carry = opcode.take("cc");
    if writes_carry || matches!(opcode.name, "addc" | "subc" | "madc") {
        return with_carry(opcode, ty, writes_carry);
    }
    let name = opcode.name;
    Some(match name {
        "add" if ty == S32 && opcode.take("sat") => binary(|a, b| saturate(S32, a + b).into()),
        "sub" if ty == S32 && opcode.take("sat") => binary(|a, b| saturate(S32, a - b).into()),
        "min" if ty == S32 && opcode.take("relu") => binary(|a, b| a.min(b).max(0)),
        "max" if ty == S32 && opcode.take("relu") => binary(|a, b| a.max(b).max(0)),
        "add" => binary(|a, b| a + b),
        "sub" => binary(|a, b| a - b),
        "min" => binary(i128::min),
        "max" => binary(i128::max),
        // PTX leaves division by zero open. It does not trap; the hardware gives all ones.
        "div" => binary(|a, b| a.checked_div(b).unwrap_or(-1)),
        "rem" => binary(|a, b| a.checked_rem(b).unwrap_or(-1)),
        "abs" => Definition::new(ty, &[ty], move |[a, ..]| {
            number(ty, a).unsigned_abs() as u64
        }),
        "neg" => Definition::new(ty, &[ty], |[a, ..]| a.wrapping_neg()),
        "sad" => Definition::new(ty, &[ty; 3], move |[a, b, c, _]| {
            c.wrapping_add(number(ty, a).abs_diff(number(ty, b)) as u64)
        }),
        "mul" | "mad" | "mul24" | "mad24" => multiply(opcode, ty)?,
        "dp4a" | "dp2a" => dot_product(opcode, ty)?,
        _ => return None,
    })
}

fn product(ty: Type, a: u64, b: u64) -> i128 {
    number(ty, a).wrapping_mul(number(ty, b))
}

fn multiply(opcode: &mut Opcode<'_>, ty: Type) -> Option<Definition> {
    let is_24_bit = opcode.name.ends_with("24");
    let (result, shift) = match (opcode.one_of(&["lo", "hi", "wide"])?, ty) {
        ("lo", _) => (ty, 0),
        ("hi", _) => (ty, if is_24_bit { 16 } else { ty.bits() }),
        (_, U16) => (U32, 0),
        (_, S16) => (S32, 0),
        (_, U32) => (U64, 0),
        (_, S32) => (S64, 0),
        _ => return None,
    };
    let saturates = result == S32 && opcode.take("sat");
    let factor = move |value: u64| match is_24_bit {
        true => number(ty, extend(ty, value << 8)) as u64 as i64 >> 8,
        false => value as i64,
    } as u64;
    let inputs = [ty, ty, result];
    let count = if opcode.name.starts_with("mad") { 3 } else { 2 };
    Some(Definition::new(
        result,
        &inputs[..count],
        move |[a, b, c, _]| {
            let part = (product(ty, factor(a), factor(b)) >> shift) as u64;
            if saturates {
                saturate(S32, number(S32, extend(S32, part)) + number(S32, c))
            } else {
                part.wrapping_add(c)
            }
        },
    ))
}

fn with_carry(opcode: &mut Opcode<'_>, ty: Type, writes_carry: bool) -> Option<Definition> {
    let unsigned = move |value: u64| i128::from(value & u64::MAX >> (64 - ty.bits()));
    let split = move |sum: i128| (sum as u64, sum >> ty.bits() != 0);
    let flag = if writes_carry {
        Flag::Carry
    } else {
        Flag::Nowhere
    };
    // Without a carry in, the input after the operands is zero.
    let definition = match opcode.name {
        "add" | "addc" => Definition::flagged(ty, &[ty; 2], flag, move |[a, b, carry, _]| {
            split(unsigned(a) + unsigned(b) + i128::from(carry & 1))
        }),
        // The hardware adds the complement, so its flag means "no borrow", where the manual's means
        // "borrow". That shows in a chain which mixes subtraction with addition.
        "sub" => Definition::flagged(ty, &[ty; 2], flag, move |[a, b, ..]| {
            split(unsigned(a) + unsigned(!b) + 1)
        }),
        "subc" => Definition::flagged(ty, &[ty; 2], flag, move |[a, b, carry, _]| {
            split(unsigned(a) + unsigned(!b) + i128::from(carry & 1))
        }),
        "mad" | "madc" => {
            let shift = opcode.choose(&[("lo", 0), ("hi", ty.bits())])?;
            Definition::flagged(ty, &[ty; 3], flag, move |[a, b, c, carry]| {
                split(
                    unsigned((product(ty, a, b) >> shift) as u64)
                        + unsigned(c)
                        + i128::from(carry & 1),
                )
            })
        }
        _ => return None,
    };
    Some(Definition {
        reads_carry: opcode.name.ends_with('c'),
        ..definition
    })
}

/// Four products of bytes, or two of half-words by bytes, added to a third operand.
fn dot_product(opcode: &mut Opcode<'_>, a_type: Type) -> Option<Definition> {
    let b_type = opcode.ty_among(&[U32, S32])?;
    let (terms, first_byte) = if opcode.name == "dp4a" {
        (4, 0)
    } else {
        (2, opcode.choose(&[("lo", 0), ("hi", 2)])?)
    };
    let field = |ty: Type, word: u64, bits: u32, index: u32| {
        let at_top = word << (64 - bits * (index + 1));
        if ty.is_signed() {
            at_top as i64 >> (64 - bits)
        } else {
            (at_top >> (64 - bits)) as i64
        }
    };
    Some(Definition::new(
        U32,
        &[a_type, b_type, U32],
        move |[a, b, c, _]| {
            let products = (0..terms)
                .map(|i| field(a_type, a, 32 / terms, i) * field(b_type, b, 8, first_byte + i));
            c.wrapping_add_signed(products.sum())
        },
    ))
}
