//! `thread_idx_x` starts again from 0 in every block, so alone it cannot tell the blocks' threads
//! apart. Add the number of threads in all the blocks before this one:
//!
//! ```text
//! block_idx_x    0           1           2              (block_dim_x is 4)
//! thread_idx_x   0  1  2  3  0  1  2  3  0  1  2  3
//! i              0  1  2  3  4  5  6  7  8  9  10 11
//! ```

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch exactly one thread for each parcel, in one dimension. `prices` must be as long as
/// `grams`, and not overlap it.
#[kernel]
pub unsafe fn postage(grams: &[u32], prices: Out<u32>) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    prices.write(i, 50 + 3 * grams[i]);
}
