//! Rewrites `array[i + 4]` as `(&array[i])[4]`.
//!
//! Every step is an identity of arithmetic that wraps at the width of an address. A narrower sum
//! wraps sooner, so a constant is never taken out from under an extension.

use super::api::Ref;
use super::module::Module;
use super::opcode::{ADD, GET_ELEMENT_PTR, MUL, OR, SHL, SUB};
use super::value::Value;

/// How many operations deep in an index a constant is looked for.
const MOST_DEPTH: u32 = 8;

impl Module<'_> {
    /// Moves the constant terms of each address's index to the end, as an offset in bytes.
    pub fn separate_constant_offsets(&mut self) {
        let instructions = self.instructions().into_iter();
        for address in instructions.map(|instruction| instruction.0) {
            if address.opcode() == Some(GET_ELEMENT_PTR) {
                let context = address.module.context.raw;
                // SAFETY: `address` is an instruction, and the builder stands before it until it is freed.
                unsafe {
                    let builder = (address.api().CreateBuilderInContext)(context);
                    (address.api().PositionBuilderBefore)(builder, address.raw);
                    separate(address, builder);
                    (address.api().DisposeBuilder)(builder);
                }
            }
        }
    }
}

/// An index as `rest + constant`. With no rest, it is all constant.
struct Sum {
    rest: Option<Ref>,
    constant: i64,
}

/// Leaves `address` unused, if it has a constant to separate.
///
/// # Safety
///
/// `address` must be a `getelementptr`, and `builder` must be live and stand before it.
unsafe fn separate(address: Value, builder: Ref) -> Option<()> {
    let [base, index] = address.operands()[..] else {
        return None;
    };
    if !is_wide(index) || constant(index).is_some() {
        return None;
    }
    let (base, base_offset) = without_offset(base);
    // SAFETY: the builder stands before `address`, which uses `index`.
    let Sum { rest, constant } = unsafe { split(index, builder, MOST_DEPTH) };
    let offset = constant
        .wrapping_mul(stride(address))
        .wrapping_add(base_offset);
    // An instruction's offset has 32 bits.
    if constant == 0 && base_offset == 0 || i32::try_from(offset).is_err() {
        return None;
    }
    // SAFETY: the caller vouches for the builder and the opcode. Each step has the one index that
    // is counted, and the new address has the old one's type.
    unsafe {
        // These are not `inbounds`, since the address without its offset need not be.
        let step = |element, from, by: Ref| {
            (address.api().BuildGEP2)(builder, element, from, &raw const by, 1, c"".as_ptr())
        };
        let element = (address.api().GetGEPSourceElementType)(address.raw);
        let variable = rest.map_or(base.raw, |rest| step(element, base.raw, rest));
        let byte = (address.api().Int8TypeInContext)(address.module.context.raw);
        let offset = (address.api().ConstInt)((address.api().TypeOf)(index.raw), offset as u64, 1);
        (address.api().ReplaceAllUsesWith)(address.raw, step(byte, variable, offset));
        Some(())
    }
}

/// A pointer as another, and a constant number of bytes from that.
fn without_offset(pointer: Value) -> (Value, i64) {
    if pointer.opcode() == Some(GET_ELEMENT_PTR)
        && let [base, index] = pointer.operands()[..]
        && let Some(index) = constant(index)
    {
        let (base, offset) = without_offset(base);
        return (
            base,
            offset.wrapping_add(index.wrapping_mul(stride(pointer))),
        );
    }
    (pointer, 0)
}

/// # Safety
///
/// `builder` must be live, and stand where `value` can be used.
unsafe fn split(value: Value, builder: Ref, depth: u32) -> Sum {
    let whole = Sum {
        rest: Some(value.raw),
        constant: 0,
    };
    if let Some(constant) = constant(value) {
        return Sum {
            rest: None,
            constant,
        };
    }
    // SAFETY: the caller vouches for the builder. All terms are 64-bit integers, and only an `or`
    // is asked whether it is disjoint.
    unsafe {
        let is_instruction = !(value.api().IsAInstruction)(value.raw).is_null();
        if depth == 0 || !is_instruction || !is_wide(value) {
            return whole;
        }
        let part = |index| split(value.operand(index), builder, depth - 1);
        let build = |opcode, left, right| {
            (value.api().BuildBinOp)(builder, opcode, left, right, c"".as_ptr())
        };
        let sum = match value.opcode() {
            // With no bit in common, `|` is `+`.
            Some(opcode @ (ADD | OR))
                if opcode == ADD || (value.api().GetIsDisjoint)(value.raw) != 0 =>
            {
                let (left, right) = (part(0), part(1));
                let constant = left.constant.wrapping_add(right.constant);
                let terms = left.rest.into_iter().chain(right.rest);
                let rest = terms.reduce(|left, right| build(ADD, left, right));
                Sum { rest, constant }
            }
            Some(SUB) => {
                let (left, right) = (part(0), part(1));
                let zero = (value.api().ConstInt)((value.api().TypeOf)(value.raw), 0, 0);
                let difference = |right| build(SUB, left.rest.unwrap_or(zero), right);
                Sum {
                    rest: right.rest.map(difference).or(left.rest),
                    constant: left.constant.wrapping_sub(right.constant),
                }
            }
            Some(opcode @ (MUL | SHL)) => {
                let factor = match (opcode, constant(value.operand(1))) {
                    (MUL, Some(factor)) => factor,
                    (SHL, Some(places @ 0..64)) => 1 << places,
                    _ => return whole,
                };
                let Sum { rest, constant } = part(0);
                Sum {
                    rest: rest.map(|rest| build(opcode, rest, value.operand(1).raw)),
                    constant: constant.wrapping_mul(factor),
                }
            }
            _ => return whole,
        };
        if sum.constant == 0 { whole } else { sum }
    }
}

/// Whether it is a 64-bit integer. No address is wider.
fn is_wide(value: Value) -> bool {
    // SAFETY: any value has a type, and the context is live.
    unsafe {
        (value.api().TypeOf)(value.raw)
            == (value.api().Int64TypeInContext)(value.module.context.raw)
    }
}

fn constant(value: Value) -> Option<i64> {
    // SAFETY: the number is read only from a constant integer of 64 bits.
    unsafe {
        let is_constant = is_wide(value) && !(value.api().IsAConstantInt)(value.raw).is_null();
        is_constant.then(|| (value.api().ConstIntGetZExtValue)(value.raw) as i64)
    }
}

/// The bytes in one step of an address's index.
fn stride(address: Value) -> i64 {
    // SAFETY: its callers have seen that it is a `getelementptr`, whose element has a size.
    unsafe {
        let layout = (address.api().GetModuleDataLayout)(address.module.raw);
        let element = (address.api().GetGEPSourceElementType)(address.raw);
        (address.api().ABISizeOfType)(layout, element) as i64
    }
}
