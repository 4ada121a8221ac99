//! How does a thread know which one it is?
//!
//! A thread has a place (x, y, z) in its block, and the block has a place in the grid. To number
//! the threads, count along x first, then y, then z. In a block of Dx × Dy × Dz:
//!
//! ```text
//! thread id = x + y·Dx + z·Dx·Dy
//! ```
//!
//! Blocks are numbered within the grid in the same way. The hardware counts like this too: ids 0 to
//! 31 are a block's first warp, 32 to 63 its second, and so on, whatever the block's shape.
//!
//! In each kernel a thread works out its number, and signs that line of `register`: a roll call in
//! device memory, and nothing to do with the hardware's registers.

use cuda_ext::warp::{lane_id, warp_shuffle_idx, FULL_MASK, WARP_SIZE};
use cuda_ext::Out;
use cuda_std::{kernel, thread};

// All lanes reach each shuffle together, so cards older than Volta can run these too.
cuda_ext::compute_capability!(6, 0);

/// A line of the register: the block's x, y and z; the thread's x, y and z; its lane; and the
/// number of the first thread in its warp.
pub type Line = [u32; 8];

/// One dimension: the thread's x is its id, and the block's x is the block's.
///
/// # Safety
///
/// The launch must be one-dimensional, in blocks of whole warps. `register` must hold `n` lines.
#[kernel]
pub unsafe fn indexing_1d(register: Out<Line>, n: u32) {
    let thread_id = thread::thread_idx_x();
    let block_id = thread::block_idx_x();
    let block_size = thread::block_dim_x();
    // SAFETY: every thread gets here, and in one dimension each has a number of its own.
    unsafe { sign(register, n, block_id * block_size + thread_id) };
}

/// Two dimensions: each step in y passes a whole row.
///
/// # Safety
///
/// The launch must not use z, and blocks must be whole warps. `register` must hold `n` lines.
#[kernel]
pub unsafe fn indexing_2d(register: Out<Line>, n: u32) {
    let thread_id = thread::thread_idx_x() + thread::thread_idx_y() * thread::block_dim_x();
    let block_id = thread::block_idx_x() + thread::block_idx_y() * thread::grid_dim_x();
    let block_size = thread::block_dim_x() * thread::block_dim_y();
    // SAFETY: every thread gets here, and in two dimensions each has a number of its own.
    unsafe { sign(register, n, block_id * block_size + thread_id) };
}

/// Three dimensions: each step in z passes a whole plane.
///
/// A dimension that a launch leaves out has extent 1 and index 0, so this serves any launch.
///
/// # Safety
///
/// Blocks must be whole warps, and `register` must hold `n` lines.
#[kernel]
pub unsafe fn indexing_3d(register: Out<Line>, n: u32) {
    let (t, block) = (thread::thread_idx(), thread::block_dim());
    let (b, grid) = (thread::block_idx(), thread::grid_dim());
    let thread_id = t.x + t.y * block.x + t.z * block.x * block.y;
    let block_id = b.x + b.y * grid.x + b.z * grid.x * grid.y;
    let block_size = block.x * block.y * block.z;
    // SAFETY: every thread gets here, and each has a number of its own.
    unsafe { sign(register, n, block_id * block_size + thread_id) };
}

/// Writes down where the hardware says this thread is, on line `number`.
///
/// # Safety
///
/// All 32 lanes of a warp must call this, no two threads with the same `number`. `register` must
/// hold `n` lines.
unsafe fn sign(register: Out<Line>, n: u32, number: u32) {
    // A shuffle reads another lane's variable, so this shows who really shares the warp.
    // SAFETY: it comes before the guard, so all 32 lanes take part.
    let (first, _) = unsafe { warp_shuffle_idx(FULL_MASK, number, 0, WARP_SIZE) };
    if number < n {
        let (b, t) = (thread::block_idx(), thread::thread_idx());
        let line = [b.x, b.y, b.z, t.x, t.y, t.z, lane_id(), first];
        register.write(number as usize, line);
    }
}
