//! Where one element's value came from: as data, and as text.

mod data;
mod summary;
mod text;

pub use self::data::{Act, Author, Inputs, Role, Step, Story};
pub use self::summary::summary;
pub use self::text::render;
