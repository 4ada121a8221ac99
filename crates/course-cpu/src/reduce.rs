//! One running total.

use lab_verify::cores;

pub fn wrapping_sum(values: &[u32]) -> u32 {
    values.iter().fold(0, |sum, &value| sum.wrapping_add(value))
}

pub fn precise_sum(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// The words, scaled to lie from 0 to 1. Nothing cancels, so a missing value shows in the sum.
pub fn fractions(words: &[u32]) -> Vec<f32> {
    cores::tabulate(words.len(), |i| words[i] as f32 / u32::MAX as f32)
}
