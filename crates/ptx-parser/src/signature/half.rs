//! The two floats of 16 bits, which stable Rust lacks.

use half::{bf16, f16};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Half {
    /// IEEE 754's binary16.
    F16,
    /// The upper half of an `f32`.
    BF16,
}

impl Half {
    /// By its name in Rust or PTX.
    pub fn named(name: &str) -> Option<Self> {
        [Self::F16, Self::BF16]
            .into_iter()
            .find(|half| half.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::BF16 => "bf16",
        }
    }

    pub fn value(self, bits: u16) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits).to_f64(),
            Self::BF16 => bf16::from_bits(bits).to_f64(),
        }
    }

    /// The bits of the nearest number, with ties to even.
    pub fn nearest(self, value: f64) -> u16 {
        // `half` looks only at the upper word, where a number just past a tie would pass for one.
        let has_more = value.to_bits() as u32 != 0;
        let value = f64::from_bits(value.to_bits() | u64::from(has_more) << 32);
        match self {
            Self::F16 => f16::from_f64(value).to_bits(),
            Self::BF16 => bf16::from_f64(value).to_bits(),
        }
    }

    /// The number to show: the one of fewest digits that reads back as `bits`, such as 0.1. A whole
    /// number that is short enough to read stays as it is.
    pub fn shortest(self, bits: u16) -> f64 {
        let value = self.value(bits);
        if value.fract() == 0.0 && value.abs() < 1e7 {
            return value;
        }
        (0..5)
            .filter_map(|decimals| format!("{value:.decimals$e}").parse().ok())
            .find(|&short| self.nearest(short) == bits)
            .unwrap_or(value)
    }
}
