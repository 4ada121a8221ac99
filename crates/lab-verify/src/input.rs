//! Seeded inputs. Words and floats are distinct, so a kernel that reads the wrong element cannot pass.

use crate::cores::tabulate;

/// `count` different `u32`s, spread over the whole range.
pub fn words(count: usize, seed: u32) -> Vec<u32> {
    let key = key(seed);
    tabulate(count, |i| shuffle(i as u32 ^ key, 32))
}

/// `count` seeded values below `limit`. Small numbers make a mismatch easy to work out by hand.
pub fn below(limit: u32, count: usize, seed: u32) -> Vec<u32> {
    let scale = |word| ((u64::from(word) * u64::from(limit)) >> 32) as u32;
    words(count, seed).into_iter().map(scale).collect()
}

/// `count` values in [-1, 1). Each run of 2²⁴ is all different, which is as many as `f32` can space
/// evenly there, and each run has an order of its own.
pub fn floats(count: usize, seed: u32) -> Vec<f32> {
    const BITS: u32 = 24;
    let seed = key(seed);
    let float = |i: usize| {
        let run = (i >> BITS) as u32;
        shuffle(i as u32 ^ key(seed ^ run), BITS) as f32 / (1 << (BITS - 1)) as f32 - 1.0
    };
    tabulate(count, float)
}

fn key(seed: u32) -> u32 {
    shuffle(seed.wrapping_add(1), 32)
}

/// Permutes the numbers of `bits` bits: multiplying by an odd number and folding the high half onto
/// the low half can both be undone.
fn shuffle(value: u32, bits: u32) -> u32 {
    let mask = u32::MAX >> (32 - bits);
    [0x9e37_79b1_u32, 0x85eb_ca6b, 0xc2b2_ae35]
        .into_iter()
        .fold(value, |value, odd| {
            let value = value.wrapping_mul(odd) & mask;
            value ^ (value >> (bits / 2))
        })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::{floats, words};

    #[test]
    fn values_are_distinct_and_follow_the_seed() {
        const COUNT: usize = 100_000;
        let values = floats(COUNT, 1);
        assert!(values.iter().all(|value| (-1.0..1.0).contains(value)));
        assert_eq!(
            values
                .iter()
                .map(|value| value.to_bits())
                .collect::<HashSet<_>>()
                .len(),
            COUNT
        );
        assert_eq!(
            words(COUNT, 1).into_iter().collect::<HashSet<_>>().len(),
            COUNT
        );
        assert_eq!(values, floats(COUNT, 1));
        assert_ne!(values, floats(COUNT, 2));
    }
}
