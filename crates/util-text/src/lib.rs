//! Text that people type, save and read.

pub mod format;
pub mod parse;
pub mod read;
pub mod table;
pub mod typed;
