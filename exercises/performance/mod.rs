//! The exercises for the chapter "Performance".

pub mod divergence;
pub mod fuse;
pub mod stream_wait;
pub mod wide_loads;

use cli_tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Performance",
    page: "docs/course/5-performance.md",
    exercises: &[
        divergence::EXERCISE,
        fuse::EXERCISE,
        wide_loads::EXERCISE,
        stream_wait::EXERCISE,
    ],
};
