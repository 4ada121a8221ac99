//! The loop is gone: the launch supplies a thread for each `i`.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// # Safety
///
/// Launch one block, with a thread for each value. `out` must be as long as `values`.
#[kernel]
pub unsafe fn add_ten(values: &[u32], out: Out<u32>) {
    let i = thread::thread_idx_x() as usize;
    out.write(i, values[i] + 10);
}
