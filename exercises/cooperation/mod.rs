//! The exercises for the chapter "Cooperation".

pub mod block_reduce;
pub mod divergent_barrier;
pub mod dot_product;
pub mod dynamic_shared;
pub mod fewer_atomics;
pub mod histogram;
pub mod lost_update;
pub mod missing_barrier;
pub mod scan;
pub mod shared_memory;
pub mod tiled_matmul;
pub mod uninitialized;
pub mod warp_reduce;

use tutor::Chapter;
use verification::input;

pub const CHAPTER: Chapter = Chapter {
    title: "Cooperation",
    page: "docs/course/3-cooperation.md",
    exercises: &[
        shared_memory::EXERCISE,
        missing_barrier::EXERCISE,
        uninitialized::EXERCISE,
        divergent_barrier::EXERCISE,
        block_reduce::EXERCISE,
        warp_reduce::EXERCISE,
        dot_product::EXERCISE,
        scan::EXERCISE,
        lost_update::EXERCISE,
        histogram::EXERCISE,
        fewer_atomics::EXERCISE,
        tiled_matmul::EXERCISE,
        dynamic_shared::EXERCISE,
    ],
};

/// `count` seeded values below `limit`. Small numbers make a mismatch easy to work out by hand.
pub(crate) fn below(limit: u32, count: usize, seed: u32) -> Vec<u32> {
    let scale = |word| ((u64::from(word) * u64::from(limit)) >> 32) as u32;
    input::words(count, seed).into_iter().map(scale).collect()
}
