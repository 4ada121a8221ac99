//! The types of inputs and results. A value of any of them is held as its bits, in a `u128`.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// One of Rust's numbers, or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Isize,
    Usize,
    F32,
    F64,
}

use Scalar::{Bool, F32, F64, Isize, Signed, Unsigned, Usize};

impl Scalar {
    pub const ALL: [Self; 15] = [
        Bool,
        Signed(8),
        Signed(16),
        Signed(32),
        Signed(64),
        Signed(128),
        Isize,
        Unsigned(8),
        Unsigned(16),
        Unsigned(32),
        Unsigned(64),
        Unsigned(128),
        Usize,
        F32,
        F64,
    ];

    /// How many bits it takes in memory.
    pub fn width(self) -> u32 {
        match self {
            Bool => 8,
            Signed(width) | Unsigned(width) => width,
            F32 => 32,
            Isize | Usize | F64 => 64,
        }
    }

    /// The bits that a value can have set.
    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width())
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Signed(_) | Isize)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Unsigned(_) | Usize)
    }

    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    /// The integer of the same width and the other signedness. For a float, the type of its bits.
    pub fn twin(self) -> Self {
        match self {
            Unsigned(width) => Signed(width),
            Usize => Isize,
            Isize => Usize,
            _ => Unsigned(self.width()),
        }
    }

    /// Bit for bit, except that Rust does not say which NaN an operation gives.
    pub fn is_same(self, left: u128, right: u128) -> bool {
        let is_nan = |bits| match self {
            F32 => f32::from_bits(bits as u32).is_nan(),
            F64 => f64::from_bits(bits as u64).is_nan(),
            _ => false,
        };
        (left ^ right) & self.mask() == 0 || is_nan(left) && is_nan(right)
    }

    /// The value as a Rust expression.
    pub fn literal(self, bits: u128) -> String {
        let bits = bits & self.mask();
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
        let spare = 128 - self.width();
        match self {
            Bool if bits <= 1 => (bits == 1).to_string(),
            F32 if single.is_finite() => format!("{single:?}f32"),
            F64 if double.is_finite() => format!("{double:?}f64"),
            F32 | F64 => format!("{self}::from_bits({bits:#x})"),
            Signed(_) | Isize => format!("{}{self}", (bits << spare).cast_signed() >> spare),
            _ => format!("{bits}{self}"),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bool => write!(formatter, "bool"),
            Signed(width) => write!(formatter, "i{width}"),
            Unsigned(width) => write!(formatter, "u{width}"),
            Isize => write!(formatter, "isize"),
            Usize => write!(formatter, "usize"),
            F32 | F64 => write!(formatter, "f{}", self.width()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scalar::{F32, Signed, Unsigned};

    #[test]
    fn only_nans_may_differ() {
        assert!(F32.is_same(0x7fc0_0000, 0xffff_ffff));
        assert!(!F32.is_same(0x7fc0_0000, 0x7f80_0000));
        assert!(!F32.is_same(0, 0x8000_0000));
        assert!(!Unsigned(32).is_same(0x7fc0_0000, 0xffff_ffff));
    }

    #[test]
    fn a_literal_has_its_sign_and_type() {
        assert_eq!(Signed(8).literal(0x80), "-128i8");
        assert_eq!(F32.literal(0x8000_0000), "-0.0f32");
        assert_eq!(F32.literal(0x7f80_0000), "f32::from_bits(0x7f800000)");
    }
}
