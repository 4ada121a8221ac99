//! Wrong: the barrier was reported, so it has been deleted, and a race takes its place.
//!
//! A small table is one warp, which usually lays all its dishes before it takes from any.

#![deny(unsafe_op_in_unsafe_fn)]

use cuda_ext::{checked_shared, Out};
use cuda_std::{kernel, thread};

const MOST_GUESTS: usize = 128;

/// # Safety
///
/// Launch a block for each table, with a thread for each guest, up to [`MOST_GUESTS`]. `hungry` and
/// `plates` must be as long as `dishes`.
#[kernel]
pub unsafe fn potluck(dishes: &[u32], hungry: &[u32], plates: Out<u32>) {
    let table = checked_shared![u32; MOST_GUESTS];
    let guests = thread::block_dim_x() as usize;
    let t = thread::thread_idx_x() as usize;
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    table.write(t, dishes[i]);

    let mut plate = 0;
    if hungry[i] != 0 {
        plate = table.read(t) + table.read(guests - 1 - t);
    }
    plates.write(i, plate);
}
