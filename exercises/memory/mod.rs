//! The exercises for the chapter "Memory".

pub mod coalesce;

use tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Memory",
    page: "docs/course/4-memory.md",
    exercises: &[coalesce::EXERCISE],
};
