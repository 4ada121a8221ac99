//! When two devices' values count as the same.

use half::{bf16, f16};
use ptx_parser::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    Exact,
    /// The manual does not say which NaN arithmetic gives.
    AnyNan,
    /// An approximate instruction. Nothing reads its result, so the error does not spread.
    Within {
        relative: f64,
        absolute: f64,
    },
}

impl Agreement {
    pub fn of_arithmetic(ty: Type) -> Self {
        if ty.is_float() {
            Self::AnyNan
        } else {
            Self::Exact
        }
    }

    pub fn holds(self, ty: Type, a: u64, b: u64) -> bool {
        let Self::Within { relative, absolute } = self else {
            return self.canonical(ty, a) == self.canonical(ty, b);
        };
        numbers(ty, a).zip(numbers(ty, b)).all(|(a, b)| {
            a == b
                || a.is_nan() && b.is_nan()
                || (a - b).abs() <= relative * a.abs().min(b.abs()) + absolute
        })
    }

    /// `bits`, with one pattern for every NaN if they all count as the same.
    pub fn canonical(self, ty: Type, bits: u64) -> u64 {
        if self == Self::Exact {
            return bits;
        }
        let width = element_bits(ty);
        let nans = (0..).zip(numbers(ty, bits)).filter(|(_, x)| x.is_nan());
        nans.fold(bits, |bits, (index, _)| {
            bits | u64::MAX >> (64 - width) << (index * width)
        })
    }
}

fn element_bits(ty: Type) -> u32 {
    match ty {
        Type::F16x2 | Type::Bf16x2 => 16,
        _ => ty.bits(),
    }
}

/// The one or two numbers in a register of a floating-point type.
fn numbers(ty: Type, bits: u64) -> impl Iterator<Item = f64> {
    let shifts = (0..ty.bits()).step_by(element_bits(ty) as usize);
    shifts.map(move |shift| match ty {
        Type::F16 | Type::F16x2 => f16::from_bits((bits >> shift) as u16).into(),
        Type::Bf16 | Type::Bf16x2 => bf16::from_bits((bits >> shift) as u16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    })
}

#[test]
fn only_nans_and_bounded_errors_are_forgiven() {
    let bits = |x: f32| u64::from(x.to_bits());
    let close = Agreement::Within {
        relative: 1e-6,
        absolute: 0.0,
    };
    assert!(Agreement::AnyNan.holds(Type::F16x2, 0x7fff_0001, 0xfe00_0001));
    assert!(!Agreement::AnyNan.holds(Type::F16x2, 0x7fff_0001, 0x7fff_0002));
    assert!(!Agreement::AnyNan.holds(Type::F32, bits(0.0), bits(-0.0)));
    assert!(!Agreement::Exact.holds(Type::F32, 0x7fff_ffff, 0x7fc0_0000));
    assert!(close.holds(Type::F32, bits(1.0), bits(1.0) + 1));
    for wrong in [1.001, f32::NAN, f32::INFINITY] {
        assert!(!close.holds(Type::F32, bits(1.0), bits(wrong)));
    }
}
