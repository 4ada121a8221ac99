//! The checksum that each of `n` threads makes of a table.

use kernels::banks::{BANKS, MULTIPLIER, READS};

/// Neighbouring lanes start `stride` words apart.
pub fn strided(table: &[u32], stride: usize, n: usize) -> Vec<u32> {
    checksums(n, |lane, step| table[lane * stride + step])
}

/// Each lane goes round and round its own row of a 32×32 tile.
pub fn along_rows(table: &[u32], n: usize) -> Vec<u32> {
    checksums(n, |lane, step| table[lane * BANKS + step % BANKS])
}

fn checksums(n: usize, word: impl Fn(usize, usize) -> u32) -> Vec<u32> {
    let checksum = |i: usize| {
        (0..READS).fold(i as u32, |sum, step| {
            sum.wrapping_mul(MULTIPLIER)
                .wrapping_add(word(i % BANKS, step))
        })
    };
    (0..n).map(checksum).collect()
}
