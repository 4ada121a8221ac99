//! Number types chosen at run time: their names, and their values as text and as bytes.

use std::fmt::{self, Display};

use ptx_parser::signature::Half;
use util_text::typed::excerpt;

use crate::whole::{Unreadable, Whole};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// Of so many bytes.
    Unsigned(usize),
    Signed(usize),
    Half(Half),
    F32,
    F64,
    Bool,
}

/// What some bits stand for, exactly.
#[derive(Clone, Copy)]
pub enum Value {
    Whole(Whole),
    Real(f64),
}

pub const TYPE_NAMES: &str = "f16, bf16, f32, f64, u8 to u128, i8 to i128, and bool";

impl Scalar {
    /// By its name in Rust, PTX or C.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "u8" => Self::Unsigned(1),
            "u16" => Self::Unsigned(2),
            "u32" | "unsigned" => Self::Unsigned(4),
            "u64" | "usize" | "size_t" => Self::Unsigned(8),
            "u128" => Self::Unsigned(16),
            "i8" | "s8" => Self::Signed(1),
            "i16" | "s16" => Self::Signed(2),
            "i32" | "s32" | "int" => Self::Signed(4),
            "i64" | "s64" | "isize" => Self::Signed(8),
            "i128" => Self::Signed(16),
            "f16" | "half" => Self::Half(Half::F16),
            "bf16" => Self::Half(Half::BF16),
            "f32" | "float" => Self::F32,
            "f64" | "double" => Self::F64,
            "bool" => Self::Bool,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Unsigned(bytes) | Self::Signed(bytes) => bytes,
            Self::Half(_) => 2,
            Self::F32 => 4,
            Self::F64 => 8,
            Self::Bool => 1,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half(_) | Self::F32 | Self::F64)
    }

    /// Whether a user who states this type gives the bits of a `declared` float of 16 bits.
    pub fn is_bits_of(self, declared: Option<Self>) -> bool {
        self == Self::Unsigned(2) && matches!(declared, Some(Self::Half(_)))
    }

    /// The bits of the number that `text` spells.
    pub fn parse(self, text: &str) -> Result<u128, String> {
        let plain = text.trim().replace(['−', '–'], "-").replace('_', "");
        let refuse = |cause: &str| format!("`{}` {cause}", excerpt(text));
        let not_a_number = || refuse("is not a number");
        if self.is_float() {
            // A literal may keep its suffix from Rust or C.
            let digits = ["f16", "f32", "f64", "f"]
                .into_iter()
                .filter_map(|suffix| plain.strip_suffix(suffix))
                .find(|digits| digits.ends_with(|c: char| c.is_ascii_digit() || c == '.'))
                .unwrap_or(&plain);
            let parsed = match self {
                Self::F32 => digits.parse().map(|x: f32| x.to_bits().into()),
                _ => digits.parse().map(|x| self.of_real(x)),
            };
            let bits = parsed.map_err(|_| not_a_number())?;
            let is_infinite = self.value(bits).real().is_infinite();
            if is_infinite && digits.contains(|c: char| c.is_ascii_digit()) {
                return Err(refuse(&format!("is too large for {self}")));
            }
            return Ok(bits);
        }
        let whole = match plain.as_str() {
            "true" | "True" | "TRUE" if self == Self::Bool => return Ok(1),
            "false" | "False" | "FALSE" if self == Self::Bool => return Ok(0),
            digits => Whole::parse(digits),
        };
        if whole == Err(Unreadable::NotWhole) && plain.parse::<f64>().is_err() {
            return Err(not_a_number());
        }
        self.fit(whole).map_err(|cause| refuse(&cause))
    }

    /// The bits of a `value` of another type, and whether it had to be rounded. An error goes on
    /// from the value.
    pub fn convert(self, value: Value) -> Result<(u128, bool), String> {
        let real = match value {
            _ if self.is_float() => value.real(),
            Value::Whole(whole) => return Ok((self.fit(Ok(whole))?, false)),
            Value::Real(real) => return Ok((self.fit(Whole::of_real(real))?, false)),
        };
        let bits = self.of_real(real);
        let kept = self.value(bits).real();
        if kept.is_infinite() && real.is_finite() {
            return Err(format!("is too large for {self}"));
        }
        let is_exact = match value {
            Value::Whole(whole) => Whole::of_real(kept) == Ok(whole),
            Value::Real(_) => kept == real || real.is_nan(),
        };
        Ok((bits, !is_exact))
    }

    /// The bits of a whole number, wrapped round if it is too large.
    pub fn of_whole(self, value: u64) -> u128 {
        match self {
            Self::Bool => (value & 1).into(),
            // Beyond its range a ramp would be all infinities.
            Self::Half(Half::F16) => self.of_real((value % 65_505) as f64),
            _ if self.is_float() => self.of_real(value as f64),
            _ => value.into(),
        }
    }

    /// The bits of a real number, for a floating-point type.
    pub fn of_real(self, value: f64) -> u128 {
        match self {
            Self::Half(half) => half.nearest(value).into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        }
    }

    pub fn value(self, bits: u128) -> Value {
        let spare = 128 - 8 * self.bytes();
        match self {
            Self::Half(half) => Value::Real(half.value(bits as u16)),
            Self::F32 => Value::Real(f32::from_bits(bits as u32).into()),
            Self::F64 => Value::Real(f64::from_bits(bits as u64)),
            Self::Signed(_) => Value::Whole(((bits << spare) as i128 >> spare).into()),
            Self::Unsigned(_) | Self::Bool => Value::Whole(Whole {
                is_negative: false,
                magnitude: bits << spare >> spare,
            }),
        }
    }

    /// The shortest text that reads back as the number in `bytes`.
    pub fn text(self, bytes: &[u8]) -> String {
        let bits = bits_of(bytes);
        let real = match (self, self.value(bits)) {
            (_, Value::Whole(whole)) if whole.is_negative => {
                return format!("-{}", whole.magnitude);
            }
            (_, Value::Whole(whole)) => return whole.magnitude.to_string(),
            (Self::Half(half), _) => format!("{:?}", half.shortest(bits as u16)),
            (Self::F32, Value::Real(real)) => format!("{:?}", real as f32),
            (_, Value::Real(real)) => format!("{real:?}"),
        };
        real.strip_suffix(".0").unwrap_or(&real).to_owned()
    }

    /// The bits of `whole` in an integer type. An error goes on from the number.
    fn fit(self, whole: Result<Whole, Unreadable>) -> Result<u128, String> {
        let all = u128::MAX >> (128 - 8 * self.bytes());
        let (below, above) = match self {
            Self::Bool => (0, 1),
            Self::Signed(_) => (all / 2 + 1, all / 2),
            _ => (0, all),
        };
        match whole {
            Ok(it) if it.magnitude <= if it.is_negative { below } else { above } => Ok(it.bits()),
            Err(Unreadable::NotWhole) => Err(format!("is not a whole number, as {self} needs")),
            _ => Err(format!(
                "does not fit in {self}, which holds {} to {above}",
                below.wrapping_neg() as i128
            )),
        }
    }
}

impl Value {
    /// The nearest `f64`.
    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole.real(),
            Self::Real(real) => real,
        }
    }
}

/// Of one little-endian number.
pub fn bits_of(bytes: &[u8]) -> u128 {
    let mut word = [0; 16];
    word[..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(word)
}

impl Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.bytes();
        match self {
            Self::Unsigned(_) => write!(formatter, "u{bits}"),
            Self::Signed(_) => write!(formatter, "i{bits}"),
            Self::Half(half) => formatter.write_str(half.name()),
            Self::F32 | Self::F64 => write!(formatter, "f{bits}"),
            Self::Bool => formatter.write_str("bool"),
        }
    }
}
