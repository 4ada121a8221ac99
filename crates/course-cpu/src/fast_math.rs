//! Three functions in `f64`, and errors counted in units in the last place (ULP).

use std::fmt::Debug;

use bytemuck::Pod;
use kernels::fast_math::Function;
use lab_verify::input;
use lab_verify::verify::{self, Verdict};

/// From 0.5 to 3, where none of the results is near zero.
pub fn arguments(n: usize, seed: u32) -> Vec<f32> {
    input::floats(n, seed)
        .into_iter()
        .map(|value| 1.75 + 1.25 * value)
        .collect()
}

pub fn evaluate(function: Function, x: &[f32], y: &[f32]) -> Vec<f64> {
    let evaluate = |(&x, &y): (&f32, &f32)| match function {
        Function::Sine => f64::from(x).sin(),
        Function::Power => f64::from(x).powf(y.into()),
        Function::Division => f64::from(x) / f64::from(y),
    };
    x.iter().zip(y).map(evaluate).collect()
}

/// Whether every result is within `allowed` ULP, and the largest error.
pub fn check_singles(actual: &[f32], expected: &[f64], allowed: f64) -> (Verdict, f64) {
    within_ulp(actual, expected, f32::EPSILON.into(), allowed)
}

/// The same, in the finer ULP of `f64`.
pub fn check_doubles(actual: &[f64], expected: &[f64], allowed: f64) -> (Verdict, f64) {
    within_ulp(actual, expected, f64::EPSILON, allowed)
}

/// `epsilon` is the ULP of `T` at 1.
fn within_ulp<T: Pod + Debug + Into<f64>>(
    actual: &[T],
    expected: &[f64],
    epsilon: f64,
    allowed: f64,
) -> (Verdict, f64) {
    let mut worst = 0_f64;
    let verdict = verify::by_rule(actual, expected, |_, actual, expected| {
        let ulp = expected.abs().log2().floor().exp2() * epsilon;
        let error = (actual.into() - expected).abs() / ulp;
        worst = worst.max(error);
        error <= allowed
    });
    (verdict, worst)
}

#[cfg(test)]
mod tests {
    use super::within_ulp;

    #[test]
    fn errors_are_counted_in_gaps_between_numbers_and_nan_fails() {
        let judge = |actual: f32| within_ulp(&[actual], &[3.0], f32::EPSILON.into(), 1.5);
        let (one_off, two_off) = (judge(3_f32.next_up()), judge(3_f32.next_up().next_up()));
        assert_eq!((one_off.0.is_right(), one_off.1), (true, 1.0));
        assert_eq!((two_off.0.is_right(), two_off.1), (false, 2.0));
        assert!(!judge(f32::NAN).0.is_right());
    }
}
