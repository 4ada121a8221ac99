//! What runs when a kernel is launched?
//!
//! A kernel is one function, run once by every thread of a grid. The grid is made of blocks, and
//! each block of threads. All that tells one thread from another is its place in the two.

use cuda_ext::{println, Out};
use cuda_std::{kernel, thread};

/// The smallest kernel. Its time is what any launch costs.
///
/// # Safety
///
/// There is nothing to get wrong: `#[kernel]` makes every kernel `unsafe`.
#[kernel]
pub unsafe fn hello_empty() {}

/// Each of the first `threads` threads says where it is, and writes its number in `register`. That
/// is a roll call in device memory, and nothing to do with the hardware's registers.
///
/// # Safety
///
/// The launch must be one-dimensional, and `register` must have room for `threads` values.
#[kernel]
pub unsafe fn hello_print(threads: u32, register: Out<u32>) {
    let (block, thread) = (thread::block_idx_x(), thread::thread_idx_x());
    let number = block * thread::block_dim_x() + thread;
    if number < threads {
        println!("Hello from thread {thread} of block {block}");
        register.write(number as usize, number);
    }
}
