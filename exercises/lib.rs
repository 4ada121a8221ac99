//! The exercises of `cargo xtask learn`, a folder for each.
//!
//! Only the judges, each folder's `mod.rs`, are part of this crate. Starters and answers are compiled
//! when they are checked, so an unfinished one breaks nothing.

pub mod cooperation;
pub mod first_kernels;
pub mod grids;
pub mod memory;
pub mod performance;

use cli_tutor::Course;

pub static COURSE: Course = Course {
    directory: env!("CARGO_MANIFEST_DIR"),
    chapters: &[
        first_kernels::CHAPTER,
        grids::CHAPTER,
        cooperation::CHAPTER,
        memory::CHAPTER,
        performance::CHAPTER,
    ],
};
