//! Sorting, by a counting sort for each byte.

use lab_verify::input;

/// Seeded keys of so many `bits`. With all 32, no two are equal.
pub fn keys(count: usize, bits: usize) -> Vec<u32> {
    let mut keys = input::words(count, 1);
    let mask = ((1_u64 << bits) - 1) as u32;
    keys.iter_mut().for_each(|key| *key &= mask);
    keys
}

pub fn sort(mut keys: Vec<u32>) -> Vec<u32> {
    let mut spare = vec![0; keys.len()];
    for shift in [0, 8, 16, 24] {
        let digit = |key: u32| usize::from((key >> shift) as u8);
        let mut slots = [0; 256];
        for &key in &keys {
            slots[digit(key)] += 1;
        }
        let mut next = 0;
        for slot in &mut slots {
            (*slot, next) = (next, next + *slot);
        }
        for &key in &keys {
            spare[slots[digit(key)]] = key;
            slots[digit(key)] += 1;
        }
        (keys, spare) = (spare, keys);
    }
    keys
}

#[cfg(test)]
mod tests {
    use super::{keys, sort};

    #[test]
    fn it_agrees_with_the_standard_library() {
        for (count, bits) in [(0, 32), (1, 32), (5000, 32), (5000, 10), (100, 0)] {
            let mut expected = keys(count, bits);
            expected.sort();
            assert_eq!(sort(keys(count, bits)), expected);
        }
    }
}
