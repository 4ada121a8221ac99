//! The exercises for the chapter "Grids".

use tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Grids",
    page: "docs/course/2-grids.md",
    exercises: &[],
};
