//! A grid-stride sum that keeps the memory busy.
//!
//! A load takes hundreds of nanoseconds, so memory reaches its full rate only with megabytes of
//! loads on their way. A thread need not wait for a load until it uses the value. So here it asks
//! for a whole batch first, and adds afterwards.

use cuda_ext::warp::WARP_SIZE;
use cuda_std::thread;

use crate::collective::Term;

/// How many terms a thread fetches before it waits for any.
pub const BATCH: usize = 4;
const LANES: usize = WARP_SIZE as usize;

/// This thread's share of `term(0) + term(1) + … + term(count - 1)`.
///
/// A warp takes [`BATCH`] rows of 32 neighbouring terms, then as many a whole grid further on, and
/// so on. The launch must be one-dimensional, with whole warps in each block.
#[inline(always)]
pub fn batched_sum<T: Term>(count: usize, term: impl Fn(usize) -> T) -> T {
    let t = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    let stride = (thread::grid_dim_x() * thread::block_dim_x()) as usize * BATCH;
    let (warp, lane) = (t / LANES, t % LANES);

    let (mut sum, mut i) = (T::default(), warp * BATCH * LANES + lane);
    // One test covers the batch. With no branch between them, its loads can all start together.
    while i + (BATCH - 1) * LANES < count {
        for row in 0..BATCH {
            sum = sum + term(i + row * LANES);
        }
        i += stride;
    }
    // The end may cut one batch short.
    for row in 0..BATCH - 1 {
        if i + row * LANES < count {
            sum = sum + term(i + row * LANES);
        }
    }
    sum
}
