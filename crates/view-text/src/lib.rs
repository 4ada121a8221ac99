//! Shows what a lesson or a launch found: as text, as JSON, or as a page.

pub mod estimate;
pub mod json;
pub mod page;
pub mod profile;
pub mod side_by_side;
pub mod source;
pub mod stderr;
pub mod stdout;
pub mod text;
