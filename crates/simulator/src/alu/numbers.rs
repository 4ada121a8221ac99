//! Integers of any width, as the 64 bits that a lane works in.

use ptx_parser::{Class, Type};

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
pub fn number(ty: Type, value: u64) -> i128 {
    if ty.is_signed() {
        (value as i64).into()
    } else {
        value.into()
    }
}

/// The value of `ty` that is nearest to `number`.
pub fn saturate(ty: Type, number: i128) -> u64 {
    let magnitude_bits = ty.bits() - u32::from(ty.is_signed());
    let lowest = if ty.is_signed() {
        -1 << magnitude_bits
    } else {
        0
    };
    number.clamp(lowest, (1 << magnitude_bits) - 1) as u64
}
