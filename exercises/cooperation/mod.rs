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

use cli_tutor::Chapter;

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
