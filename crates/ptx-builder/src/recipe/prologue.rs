//! Reads a block's size before its index, as nvcc does.
//!
//! Of the two factors in `blockIdx * blockDim`, ptxas keeps the one that is read first in a uniform
//! register. For the index that is a slow read, which every thread waits for before its first load.

/// Swaps each read of `%ctaid` with a read of `%ntid` that directly follows it.
pub fn read_size_first(ptx: &str) -> String {
    let reads = |line: &str, register: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["mov.u32", _, source] => source.starts_with(register),
        _ => false,
    };
    let mut lines: Vec<_> = ptx.split_inclusive('\n').collect();
    let statements: Vec<_> = (0..lines.len())
        .filter(|&at| !lines[at].trim_start().starts_with(".loc\t"))
        .collect();
    for pair in statements.windows(2) {
        let (first, second) = (pair[0], pair[1]);
        if reads(lines[first], "%ctaid.") && reads(lines[second], "%ntid.") {
            lines.swap(first, second);
        }
    }
    lines.concat()
}
