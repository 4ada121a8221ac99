//! Values on which arithmetic tends to go wrong.

use fastrand::Rng;
use ptx_parser::Type;

pub fn value(rng: &mut Rng, ty: Type) -> u64 {
    match ty {
        Type::F16 | Type::Bf16 | Type::F32 | Type::F64 => float(rng, ty),
        Type::F16x2 => value(rng, Type::F16) << 16 | value(rng, Type::F16),
        Type::Bf16x2 => value(rng, Type::Bf16) << 16 | value(rng, Type::Bf16),
        _ => integer(rng, ty.bits()),
    }
}

/// `other` or its neighbour, with either sign.
pub fn near(rng: &mut Rng, ty: Type, other: u64) -> u64 {
    let sign = u64::from(rng.u32(..3) == 0) << (ty.bits() - 1);
    (other ^ sign).wrapping_add_signed(rng.i64(-2..=2) / 2)
}

fn integer(rng: &mut Rng, bits: u32) -> u64 {
    let magnitude = match rng.u32(..9) {
        0 => rng.u64(..3),
        1 => rng.u64(..70),
        2 => (1_u64 << (bits - 1)).wrapping_add_signed(rng.i64(-1..=1)),
        3 => (1_u64 << (8 * rng.u32(1..=bits / 8) - 1) << rng.u32(..2))
            .wrapping_add_signed(rng.i64(-1..=1)),
        4 => (1_u64 << rng.u32(..bits)).wrapping_add_signed(rng.i64(-1..=1)),
        5 => pattern(rng, bits) >> rng.u32(..bits),
        6 => pattern(rng, bits),
        _ => rng.u64(..),
    };
    match rng.u32(..4) {
        0 => magnitude.wrapping_neg(),
        _ => magnitude,
    }
}

/// Random high bits, and then a tail that is at or beside a tie when it is rounded away.
fn pattern(rng: &mut Rng, bits: u32) -> u64 {
    let tie = (rng.u64(..) | 1) << rng.u32(..bits);
    tie.wrapping_add_signed(rng.i64(-2..=2) / 2) & u64::MAX >> (64 - bits)
}

/// Powers of two at which an integer type or a narrower float ends.
const LIMITS: [i64; 17] = [
    -150, -149, -133, -127, -126, -25, -24, -14, 7, 8, 15, 16, 31, 32, 63, 64, 127,
];

/// The bits of a float's exponent, and of its fraction.
fn fields(ty: Type) -> (u32, u32) {
    match ty {
        Type::F16 => (5, 10),
        Type::Bf16 => (8, 7),
        Type::F32 => (8, 23),
        _ => (11, 52),
    }
}

/// A few steps from 2^`exponent`, with either sign. An f64's steps are small beside an f32's.
pub fn beside_power(rng: &mut Rng, ty: Type, exponent: i64) -> u64 {
    let (exponent_bits, fraction_bits) = fields(ty);
    let power = (exponent + (1 << (exponent_bits - 1)) - 1) << fraction_bits;
    let step = 1 << fraction_bits.saturating_sub(25);
    let sign = u64::from(rng.bool()) << (ty.bits() - 1);
    sign | (power + step * rng.i64(-6..=4)) as u64
}

fn float(rng: &mut Rng, ty: Type) -> u64 {
    let (exponent_bits, fraction_bits) = fields(ty);
    let highest = (1_i64 << exponent_bits) - 1;
    let bias = highest / 2;
    let exponent = match rng.u32(..12) {
        0 | 1 => 0,
        2 => highest,
        3 => [1, 2, highest - 2, highest - 1][rng.u32(..4) as usize],
        4 | 5 => bias + LIMITS[rng.u32(..LIMITS.len() as u32) as usize] - rng.i64(0..=1),
        6 => rng.i64(0..highest),
        7 => bias + rng.i64(-30..=30),
        8 => bias - rng.i64(0..=1),
        _ => bias + rng.i64(-3..=4),
    };
    let ones = (1 << fraction_bits) - 1;
    let fraction = match rng.u32(..8) {
        0 | 1 => 0,
        2 => rng.u64(1..3),
        3 => ones - rng.u64(..2),
        4 | 5 => pattern(rng, fraction_bits),
        _ => rng.u64(..=ones),
    };
    let sign = u64::from(rng.u32(..5) < 2);
    (sign << exponent_bits | exponent.clamp(0, highest) as u64) << fraction_bits | fraction
}
