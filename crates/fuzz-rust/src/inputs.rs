//! Random values, most of them near an edge: where a type wraps, saturates or rounds.

use fastrand::Rng;

use crate::Scalar;

/// The bits of a value of `ty`.
pub fn value(rng: &mut Rng, ty: Scalar) -> u128 {
    match ty {
        Scalar::Bool => rng.bool().into(),
        Scalar::F32 => float(rng, 8, 23),
        Scalar::F64 => float(rng, 11, 52),
        _ => integer(rng, ty.width()) & ty.mask(),
    }
}

fn integer(rng: &mut Rng, width: u32) -> u128 {
    let power = |rng: &mut Rng| 1u128 << rng.u32(..width);
    let edge = match rng.u32(..10) {
        0 => 0,
        1 => 1 << (width - 1),
        2 => power(rng),
        // Converting this to a float can be a tie.
        3 => power(rng) | power(rng) | power(rng),
        4 => power(rng).wrapping_neg(),
        5 => rng.u128(..40),
        6 => rng.u128(..40).wrapping_neg(),
        7 => rng.u128(..) % power(rng),
        _ => rng.u128(..),
    };
    edge.wrapping_add_signed(nudge(rng))
}

fn float(rng: &mut Rng, exponent_width: u32, fraction_width: u32) -> u128 {
    let infinite = (1 << exponent_width) - 1;
    let bias = infinite / 2;
    let exponent: u128 = match rng.u32(..16) {
        0 => 0,
        1 => infinite,
        2 => [1, infinite - 1][rng.usize(..2)],
        // Where an integer type ends, or a float has no more room for a fraction.
        3..=5 => bias + [7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64, 127, 128][rng.usize(..13)],
        6 | 7 => bias + rng.u128(..128),
        8 => rng.u128(..infinite),
        _ => bias - 4 + rng.u128(..12),
    };
    let fraction = match rng.u32(..4) {
        0 => 0,
        1 => rng.u128(..16) << (fraction_width - 4),
        _ => rng.u128(..1 << fraction_width),
    };
    let sign = 1 << (exponent_width + fraction_width);
    let magnitude = (exponent << fraction_width | fraction).saturating_add_signed(nudge(rng));
    magnitude % sign + if rng.bool() { sign } else { 0 }
}

fn nudge(rng: &mut Rng) -> i128 {
    [-1, 0, 0, 0, 1][rng.usize(..5)]
}
