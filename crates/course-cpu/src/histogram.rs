//! Counts bytes into bins.

use kernels::histogram::BINS;
use lab_verify::cores;

/// In parts, which the benchmark shares among the CPU's cores.
pub fn count(bytes: &[u8]) -> [u64; BINS] {
    let parts: Vec<&[u8]> = bytes.chunks(1 << 20).collect();
    let counts = cores::tabulate(parts.len(), |part| count_bytes(parts[part]));
    std::array::from_fn(|bin| counts.iter().map(|bins| bins[bin]).sum())
}

fn count_bytes(bytes: &[u8]) -> [u64; BINS] {
    let mut bins = [0; BINS];
    for &byte in bytes {
        bins[usize::from(byte)] += 1;
    }
    bins
}
