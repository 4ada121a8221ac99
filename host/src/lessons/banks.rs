//! When can shared memory serve a whole warp at once?

use cust::prelude::{DeviceBuffer, Module, Stream};
use kernels::banks::{LONGEST_STRIDE, WORDS};
use launch::{Result, launch};

const BLOCK: u32 = 256;

/// Which words of shared memory a warp reads together.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// Words this far apart. A stride of 0 is a broadcast.
    Stride(usize),
    /// A column of a 32×32 tile.
    Column,
    /// The same, with rows padded to 33 words.
    PaddedColumn,
}

/// For each of `n` threads, a checksum of the words of `table` that it reads.
pub fn checksums(
    module: &Module,
    stream: &Stream,
    pattern: Pattern,
    table: &[u32],
    n: usize,
) -> Result<Vec<u32>> {
    let table = DeviceBuffer::from_slice(table)?;
    // SAFETY: the kernel writes every element before the host reads any.
    let mut sums = unsafe { DeviceBuffer::uninitialized(n)? };
    launch_checksums(module, stream, pattern, &table, &mut sums)?;
    stream.synchronize()?;
    Ok(sums.as_host_vec()?)
}

/// Queues a thread for each of `sums` on `stream`.
pub fn launch_checksums(
    module: &Module,
    stream: &Stream,
    pattern: Pattern,
    table: &DeviceBuffer<u32>,
    sums: &mut DeviceBuffer<u32>,
) -> Result<()> {
    assert_eq!(table.len(), WORDS);
    let n = sums.len();
    let grid = (n as u32).div_ceil(BLOCK);
    match pattern {
        Pattern::Stride(stride) => {
            assert!(stride <= LONGEST_STRIDE);
            // SAFETY: the stride stays within the table, and `sums` is a buffer of its own.
            unsafe {
                launch!(module.banks_strided<<<grid, BLOCK, 0, stream>>>(table, stride, n, sums))
            }
        }
        // SAFETY: `sums` is a buffer of its own, of `n` elements.
        Pattern::Column => unsafe {
            launch!(module.banks_column<<<grid, BLOCK, 0, stream>>>(table, n, sums))
        },
        // SAFETY: as above.
        Pattern::PaddedColumn => unsafe {
            launch!(module.banks_padded<<<grid, BLOCK, 0, stream>>>(table, n, sums))
        },
    }
}
