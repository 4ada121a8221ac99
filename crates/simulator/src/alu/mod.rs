//! Instructions that only compute: from registers to registers.
//!
//! Each has one [`Definition`], written for a single lane and for every type and modifier, in the
//! module of its family. The few forms that kernels spend their time in also have a SIMD version
//! in [`vectorised`], and a property test holds the two to the same answers.

mod atomic;
mod bits;
mod class;
mod compare;
mod convert;
mod float;
mod format;
mod integer;
mod opcode;
mod packed;
#[cfg(test)]
mod tests;
pub mod vectorised;

use ptx_parser::{Class, Type};
use sim_events::{Mask, Register};

pub use self::atomic::{AtomicUpdate, atomic_update};
pub use self::class::class;
pub use self::format::Format;
pub use self::opcode::Opcode;
use crate::registers::Registers;

/// An instruction bound to its registers, ready to run on some lanes.
pub type Compute = Box<dyn Fn(&mut Registers, Mask) + Send + Sync>;

/// Up to four operands of one lane, each [`extend`]ed from its type.
pub type Inputs = [u64; 4];

/// What an instruction means for one lane.
pub struct Definition {
    pub result: Type,
    pub inputs: Vec<Type>,
    /// The carry flag follows the other inputs.
    pub reads_carry: bool,
    pub flag: Flag,
    meaning: Box<dyn Fn(Inputs) -> (u64, bool) + Send + Sync>,
}

/// Where a definition's second result goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Nowhere,
    Carry,
    /// To the `q` of `p|q`, if the instruction has one.
    Predicate,
}

impl Definition {
    pub fn new(
        result: Type,
        inputs: &[Type],
        meaning: impl Fn(Inputs) -> u64 + Send + Sync + 'static,
    ) -> Self {
        Self::flagged(result, inputs, Flag::Nowhere, move |inputs| {
            (meaning(inputs), false)
        })
    }

    fn flagged(
        result: Type,
        inputs: &[Type],
        flag: Flag,
        meaning: impl Fn(Inputs) -> (u64, bool) + Send + Sync + 'static,
    ) -> Self {
        Self {
            result,
            inputs: inputs.to_vec(),
            reads_carry: false,
            flag,
            meaning: Box::new(meaning),
        }
    }

    /// Binds it to registers: one source for each input, and then the carry if it reads that.
    pub fn bind(
        self,
        destination: Register,
        flag: Option<Register>,
        sources: &[Register],
    ) -> Compute {
        let types = self.inputs.iter().copied().chain([Type::Pred]);
        let sources: Vec<_> = sources
            .iter()
            .copied()
            .zip(types.map(Extension::of))
            .collect();
        let result = Extension::of(self.result);
        Box::new(move |registers, lanes| {
            for lane in lanes.lanes() {
                let mut inputs = Inputs::default();
                for (input, &(source, extension)) in inputs.iter_mut().zip(&sources) {
                    *input = extension.apply(registers.get(source, lane));
                }
                let (value, raised) = (self.meaning)(inputs);
                registers.set(destination, lane, result.apply(value));
                if let Some(flag) = flag {
                    registers.set_predicate(flag, lane, raised);
                }
            }
        })
    }
}

/// The definition of an opcode, if it is a computing instruction that the simulator has.
pub fn define(text: &str) -> Option<Definition> {
    let families = [
        integer::define,
        bits::define,
        float::define,
        compare::define,
        convert::define,
        packed::define,
    ];
    families.into_iter().find_map(|family| {
        let mut opcode = Opcode::new(text);
        family(&mut opcode).filter(|_| opcode.is_used_up())
    })
}

/// Widens the low bits of `value` to 64: signed types and predicates by their sign, others by zeros.
pub fn extend(ty: Type, value: u64) -> u64 {
    Extension::of(ty).apply(value)
}

#[derive(Clone, Copy)]
pub struct Extension {
    mask: u64,
    sign: u64,
}

impl Extension {
    pub fn of(ty: Type) -> Self {
        let bits = ty.bits().min(64);
        let has_sign = matches!(ty.class(), Class::Signed | Class::Predicate);
        Self {
            mask: u64::MAX >> (64 - bits),
            sign: u64::from(has_sign) << (bits - 1),
        }
    }

    #[inline(always)]
    pub fn apply(self, value: u64) -> u64 {
        (value & self.mask ^ self.sign).wrapping_sub(self.sign)
    }
}

/// The number that an extended integer stands for.
fn number(ty: Type, value: u64) -> i128 {
    if ty.is_signed() {
        (value as i64).into()
    } else {
        value.into()
    }
}

/// The value of `ty` that is nearest to `number`.
fn saturate(ty: Type, number: i128) -> u64 {
    let magnitude_bits = ty.bits() - u32::from(ty.is_signed());
    let lowest = if ty.is_signed() {
        -1 << magnitude_bits
    } else {
        0
    };
    number.clamp(lowest, (1 << magnitude_bits) - 1) as u64
}
