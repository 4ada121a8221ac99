//! The exercises for the chapter "Grids".

pub mod broadcast;
pub mod grid_shape;
pub mod rows_and_columns;
pub mod stencil;
pub mod swapped_sides;
pub mod two_buffers;

use cli_tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Grids",
    page: "docs/course/2-grids.md",
    exercises: &[
        rows_and_columns::EXERCISE,
        swapped_sides::EXERCISE,
        grid_shape::EXERCISE,
        broadcast::EXERCISE,
        stencil::EXERCISE,
        two_buffers::EXERCISE,
    ],
};
