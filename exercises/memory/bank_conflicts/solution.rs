//! Give each thread a column instead of a row, and it has a bank to itself.
//!
//! A tally is now word `face * 64 + t`, which is in bank `t % 32` whatever the face. Padding the
//! rows would not do: it helps when all lanes want the same column, and here the dice choose.

use cuda_ext::shared;
use cuda_std::{kernel, thread};

const BLOCK: usize = 64;
const FACES: usize = 8;

/// # Safety
///
/// Launch blocks of [`BLOCK`] threads, with a thread for each player at least. Every roll must be
/// below [`FACES`], and `scores` must hold `players` values.
#[kernel]
pub unsafe fn of_a_kind(rolls: &[u32], players: usize, scores: *mut u32) {
    let tallies = shared![u32; FACES, BLOCK];
    let t = thread::thread_idx_x() as usize;
    let player = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if player >= players {
        return;
    }

    // No thread uses another's tallies, so there is no barrier.
    for face in 0..FACES {
        // SAFETY: it is in range, and this thread's alone.
        unsafe { tallies.write(face, t, 0) };
    }
    let mut score = 0;
    let mut i = player;
    while i < rolls.len() {
        let face = rolls[i] as usize;
        // SAFETY: it is in range, cleared above, and this thread's alone.
        let tally = unsafe { tallies.read(face, t) } + 1;
        // SAFETY: as for the read.
        unsafe { tallies.write(face, t, tally) };
        score = score.max(tally);
        i += players;
    }
    // SAFETY: `player` is in range, and no other thread has the same one.
    unsafe { *scores.add(player) = score };
}
