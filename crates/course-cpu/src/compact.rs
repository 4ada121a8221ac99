//! Keeping the values below a limit.

/// The limit that so many `percent` of all `u32`s are below.
pub fn limit(percent: usize) -> u32 {
    (u64::from(u32::MAX) * percent as u64 / 100) as u32
}

pub fn compact(values: &[u32], limit: u32) -> Vec<u32> {
    let (mut kept, mut count) = (vec![0; values.len()], 0);
    // A branch on random values would be mispredicted half of the time, so every value is written.
    for &value in values {
        kept[count] = value;
        count += usize::from(value < limit);
    }
    kept.truncate(count);
    kept
}

#[cfg(test)]
mod tests {
    use super::{compact, limit};

    #[test]
    fn those_below_the_limit_stay_in_order() {
        assert_eq!(compact(&[7, 2, 5, 9, 0, 5, 4], 5), [2, 0, 4]);
        assert_eq!([0, 50, 100].map(limit), [0, u32::MAX / 2, u32::MAX]);
    }
}
