//! Number types chosen at run time: their names, and their values as text and as bytes.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use util_text::typed::excerpt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    /// Of so many bytes.
    Unsigned(usize),
    Signed(usize),
    F32,
    F64,
    Bool,
}

pub const TYPE_NAMES: &str = "f32, f64, u8, u16, u32, u64, i8, i16, i32, i64 and bool";

impl Scalar {
    /// By its name in Rust, PTX or C.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "u8" => Self::Unsigned(1),
            "u16" => Self::Unsigned(2),
            "u32" | "unsigned" => Self::Unsigned(4),
            "u64" | "usize" | "size_t" => Self::Unsigned(8),
            "i8" | "s8" => Self::Signed(1),
            "i16" | "s16" => Self::Signed(2),
            "i32" | "s32" | "int" => Self::Signed(4),
            "i64" | "s64" | "isize" => Self::Signed(8),
            "f32" | "float" => Self::F32,
            "f64" | "double" => Self::F64,
            "bool" => Self::Bool,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::Unsigned(bytes) | Self::Signed(bytes) => bytes,
            Self::F32 => 4,
            Self::F64 => 8,
            Self::Bool => 1,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The bits of the number that `text` spells.
    pub fn parse(self, text: &str) -> Result<u64, String> {
        let plain = text.trim().replace(['−', '–'], "-").replace('_', "");
        let refuse = |cause: &str| format!("`{}` {cause}", excerpt(text));
        let not_a_number = || refuse("is not a number");
        if self.is_float() {
            // A literal may keep its suffix from Rust or C.
            let digits = ["f32", "f64", "f"]
                .into_iter()
                .filter_map(|suffix| plain.strip_suffix(suffix))
                .find(|digits| digits.ends_with(|c: char| c.is_ascii_digit() || c == '.'))
                .unwrap_or(&plain);
            let parsed = match self {
                Self::F32 => (digits.parse()).map(|x: f32| (x.to_bits().into(), x.is_finite())),
                _ => (digits.parse()).map(|x: f64| (x.to_bits(), x.is_finite())),
            };
            let (bits, is_finite) = parsed.map_err(|_| not_a_number())?;
            let overflowed = !is_finite && digits.contains(|c: char| c.is_ascii_digit());
            if overflowed {
                return Err(refuse(&format!("is too large for {self}")));
            }
            return Ok(bits);
        }
        let value = match plain.as_str() {
            "true" | "True" | "TRUE" if self == Self::Bool => 1,
            "false" | "False" | "FALSE" if self == Self::Bool => 0,
            digits => whole(digits).ok_or_else(|| match digits.parse::<f64>() {
                Ok(_) => refuse(&format!("is not a whole number, as {self} needs")),
                Err(_) => not_a_number(),
            })?,
        };
        let range = self.range();
        if !range.contains(&value) {
            let (least, most) = range.into_inner();
            return Err(refuse(&format!(
                "does not fit in {self}, which holds {least} to {most}"
            )));
        }
        Ok(value as u64)
    }

    /// The bits of a whole number, wrapped round if it is too large.
    pub fn of_whole(self, value: u64) -> u64 {
        match self {
            Self::Bool => value & 1,
            Self::F32 | Self::F64 => self.of_real(value as f64),
            _ => value,
        }
    }

    /// The bits of a real number, for a floating-point type.
    pub fn of_real(self, value: f64) -> u64 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The shortest text that reads back as the number in `bytes`.
    pub fn text(self, bytes: &[u8]) -> String {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(word);
        let real = match self {
            Self::Unsigned(_) | Self::Bool => return bits.to_string(),
            Self::Signed(bytes) => {
                let spare = 64 - 8 * bytes;
                return ((bits << spare) as i64 >> spare).to_string();
            }
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
        };
        real.strip_suffix(".0").unwrap_or(&real).to_owned()
    }

    fn range(self) -> RangeInclusive<i128> {
        let values = 1_i128 << (8 * self.bytes());
        match self {
            Self::Bool => 0..=1,
            Self::Signed(_) => -values / 2..=values / 2 - 1,
            _ => 0..=values - 1,
        }
    }
}

/// Reads `255`, `0xff`, `2^8`, or `2.55e+02`, which is how NumPy saves a whole number.
pub fn whole(text: &str) -> Option<i128> {
    if let Some(digits) = text.strip_prefix("0x") {
        return i128::from_str_radix(digits, 16).ok();
    }
    if let Some((base, power)) = text.split_once('^') {
        return Some(i128::from(base.parse::<u32>().ok()?).saturating_pow(power.parse().ok()?));
    }
    // An `f64` would round a long number.
    let bare =
        (text.split_once('.')).filter(|(_, fraction)| fraction.bytes().all(|byte| byte == b'0'));
    bare.map_or(text, |(whole, _)| whole)
        .parse()
        .ok()
        .or_else(|| {
            let value: f64 = text.parse().ok()?;
            (value.fract() == 0.0).then_some(value as i128)
        })
}

impl Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.bytes();
        match self {
            Self::Unsigned(_) => write!(formatter, "u{bits}"),
            Self::Signed(_) => write!(formatter, "i{bits}"),
            Self::F32 | Self::F64 => write!(formatter, "f{bits}"),
            Self::Bool => formatter.write_str("bool"),
        }
    }
}
