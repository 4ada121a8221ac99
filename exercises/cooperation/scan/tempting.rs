//! Wrong: with one barrier a round, a thread can overwrite a sum that another has yet to read.
//!
//! On a short shelf the numbers usually come out right, because one warp tends to keep together.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const MOST_BOOKS: usize = 256;

/// # Safety
///
/// Launch a block for each shelf, with a thread for each book, up to [`MOST_BOOKS`]. `starts` must
/// be as long as `widths`.
#[kernel]
pub unsafe fn shelve(widths: &[u32], starts: *mut u32) {
    let sums = shared![u32; MOST_BOOKS];
    let books = thread::block_dim_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let width = widths[i];
    // The width of the `reach` books that end with this one, or of as many as there are.
    let mut sum = width;
    let mut reach = 1;
    while reach < books {
        // SAFETY: none. A slower thread may still be reading this.
        unsafe { sums.write(t, sum) };
        // Without this, a thread could read a sum before it is written.
        thread::sync_threads();
        if t >= reach {
            // SAFETY: it is in range, and nobody is writing.
            sum += unsafe { sums.read(t - reach) };
        }
        reach *= 2;
    }
    // SAFETY: `i` is in range, and no other thread has the same one.
    unsafe { *starts.add(i) = sum - width };
}
