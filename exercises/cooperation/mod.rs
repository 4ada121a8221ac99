//! The exercises for the chapter "Cooperation".

use tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Cooperation",
    page: "docs/course/3-cooperation.md",
    exercises: &[],
};
