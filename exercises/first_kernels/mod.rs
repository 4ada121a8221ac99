//! The exercises for the chapter "First kernels".

pub mod add_ten;
pub mod launch_shape;

use tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "First kernels",
    page: "docs/course/1-first-kernels.md",
    exercises: &[add_ten::EXERCISE, launch_shape::EXERCISE],
};
