//! A scan by doubling: add the sum 1 to the left, then 2, then 4, to the end of the shelf.
//!
//! That gives where each book ends. Taking off its own width gives where it starts.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

const MOST_BOOKS: usize = 256;

/// # Safety
///
/// Launch a block for each shelf, with a thread for each book, up to [`MOST_BOOKS`]. `starts` must
/// be as long as `widths`.
#[kernel]
pub unsafe fn shelve(widths: &[u32], starts: Out<u32>) {
    let sums = checked_shared![u32; MOST_BOOKS];
    let books = thread::block_dim_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let width = widths[i];
    // The width of the `reach` books that end with this one, or of as many as there are.
    let mut sum = width;
    let mut reach = 1;
    while reach < books {
        sums.write(t, sum);
        // Without this, a thread could read a sum before it is written.
        thread::sync_threads();
        if t >= reach {
            sum += sums.read(t - reach);
        }
        // Without this, the next round could overwrite a sum that a slower thread has yet to read.
        thread::sync_threads();
        reach *= 2;
    }
    starts.write(i, sum - width);
}
