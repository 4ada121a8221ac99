//! The exercises for the chapter "Memory".

pub mod array_of_structs;
pub mod bank_conflicts;
pub mod coalesce;
pub mod halo;
pub mod transpose;

use cli_tutor::Chapter;

pub const CHAPTER: Chapter = Chapter {
    title: "Memory",
    page: "docs/course/4-memory.md",
    exercises: &[
        coalesce::EXERCISE,
        array_of_structs::EXERCISE,
        transpose::EXERCISE,
        bank_conflicts::EXERCISE,
        halo::EXERCISE,
    ],
};
