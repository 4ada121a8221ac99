//! Minesweeper, one row at a time. Players say that some clues count mines that are not there.
//!
//! A square's clue is the number of mines on it and on the squares to its left and right. There are
//! no mines beyond the ends of a row. Find where the ghosts come from.
//!
//! - `mines`: 1 for a mine and 0 for none, row after row.
//! - `clues`: where each square's clue goes.
//!
//! Launch: a block for each row, with a thread for each square, 128 at most.
//!
//! Budget: 24 global load requests for 4 rows of 128, so keep the row in shared memory.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const MOST_SQUARES: usize = 128;

// TODO: get rid of the ghosts.
/// # Safety
///
/// Launch a block for each row, with a thread for each square, up to [`MOST_SQUARES`]. `clues` must
/// be as long as `mines`.
#[kernel]
pub unsafe fn minesweeper(mines: &[u32], clues: *mut u32) {
    // Square `t` is kept at `t + 1`. With a spare element at each end, all have two neighbours.
    let row = shared![u32; MOST_SQUARES + 2];
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    // SAFETY: it is in range, and each thread has an element of its own.
    unsafe { row.write(t + 1, mines[i]) };
    // Without this, a thread could read a neighbour before it is written.
    thread::sync_threads();

    // SAFETY: all are in range, nobody writes `row` now, and no other thread has this `i`.
    unsafe { *clues.add(i) = row.read(t) + row.read(t + 1) + row.read(t + 2) };
}
