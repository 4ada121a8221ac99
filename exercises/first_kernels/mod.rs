//! The exercises for the chapter "First kernels".

pub mod add_ten;
pub mod copies;
pub mod global_index;
pub mod grid_stride;
pub mod guard;
pub mod launch_shape;
pub mod off_by_one;

use cli_tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "First kernels",
    page: "docs/course/1-first-kernels.md",
    exercises: &[
        add_ten::EXERCISE,
        global_index::EXERCISE,
        guard::EXERCISE,
        launch_shape::EXERCISE,
        off_by_one::EXERCISE,
        grid_stride::EXERCISE,
        copies::EXERCISE,
    ],
};
