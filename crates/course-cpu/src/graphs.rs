//! Many small steps, each of which mixes every value with a distant one.

use std::mem::swap;

/// A step can be undone, so a value that once goes wrong leaves the result wrong for good.
pub fn iterate(values: &[u32], steps: u32) -> Vec<u32> {
    let (mut now, mut next) = (values.to_vec(), values.to_vec());
    let n = values.len();
    for _ in 0..steps {
        for (i, value) in next.iter_mut().enumerate() {
            let partner = 2 * i + 1;
            let partner = now[if partner < n { partner } else { partner - n }];
            let mixed = now[i].wrapping_mul(5).wrapping_add(partner.wrapping_mul(4));
            *value = mixed.wrapping_add(1);
        }
        swap(&mut now, &mut next);
    }
    now
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use lab_verify::input;

    use super::iterate;

    #[test]
    fn a_step_mixes_each_value_with_its_partner() {
        assert_eq!(iterate(&[1, 10, 100], 1), [46, 55, 901]);
    }

    #[test]
    fn no_number_of_steps_passes_for_another() {
        for n in [1, 2, 33] {
            let (mut values, mut seen) = (input::words(n, 1), HashSet::new());
            for _ in 0..=10_000 {
                assert!(seen.insert(values.clone()));
                values = iterate(&values, 1);
            }
        }
    }
}
