//! A dot product at two precisions, and terms that tell them apart.

use lab_verify::{cores, input};

/// Values from 2⁻¹⁰ to 2¹⁰, so that the order of addition matters. All are positive: nothing
/// cancels, and a missing term always shows in the same direction.
pub fn mixed_sizes(count: usize, seed: u32) -> Vec<f32> {
    let exponents = input::floats(count, seed);
    cores::tabulate(count, |i| (10.0 * exponents[i]).exp2())
}

pub fn in_f64(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b)| f64::from(a) * f64::from(b);
    a.iter().zip(b).map(product).sum()
}

/// One plain loop, which rounds away more of each term as its sum grows.
pub fn in_f32(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
