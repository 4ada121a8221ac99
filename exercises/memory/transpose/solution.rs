//! A thread stores a different sample from the one that it loaded, so that both can be coalesced.
//!
//! Neighbouring threads differ in x, so x must always run along the rows of whichever array is in
//! use. The strided step happens in shared memory, which has no sectors. It has banks, and reading
//! down this tile's columns makes them conflict: a column of padding would ease that.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const TILE: usize = 16;

/// # Safety
///
/// Launch blocks of [`TILE`] × [`TILE`] threads. `recording` and `tracks` must each hold
/// `moments * singers` values.
#[kernel]
pub unsafe fn split_tracks(recording: &[f32], tracks: *mut f32, moments: usize, singers: usize) {
    let tile = shared![f32; TILE, TILE];
    let x = thread::thread_idx_x() as usize;
    let y = thread::thread_idx_y() as usize;
    let first_singer = thread::block_idx_x() as usize * TILE;
    let first_moment = thread::block_idx_y() as usize * TILE;
    // In the recording, singers are neighbours, so x picks the singer.
    let (moment, singer) = (first_moment + y, first_singer + x);
    if moment < moments && singer < singers {
        // SAFETY: x and y are below `TILE`, and no other thread has both.
        unsafe { tile.write(y, x, recording[moment * singers + singer]) };
    }
    // Without this, a thread could send out a sample that another has yet to bring in.
    thread::sync_threads();

    // In a track, moments are neighbours, so now x picks the moment.
    let (moment, singer) = (first_moment + x, first_singer + y);
    if moment < moments && singer < singers {
        // SAFETY: thread (y, x) brought this sample in. Its place is in range, and this thread's.
        unsafe { *tracks.add(singer * moments + moment) = tile.read(x, y) };
    }
}
