//! The exercises for the chapter "Performance".

use tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Performance",
    page: "docs/course/5-performance.md",
    exercises: &[],
};
