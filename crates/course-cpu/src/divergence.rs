//! Stirs the even elements, and shakes the odd ones.

pub fn process(values: &[u32], rounds: u32) -> Vec<u32> {
    let process = |(i, &value): (usize, &u32)| {
        let mut x = value;
        for _ in 0..rounds {
            x = match i % 2 {
                0 => (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d),
                _ => (x ^ 0x5bd1_e995).rotate_left(13).wrapping_mul(0x297a_2d39),
            };
        }
        x
    };
    values.iter().enumerate().map(process).collect()
}
