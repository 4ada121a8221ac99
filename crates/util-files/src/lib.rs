//! Writes files without losing any.
//!
//! [`replace_file`] replaces a file in one step, so that no reader, crash or Ctrl-C meets half of
//! it. Before any work, a [`Plan`] refuses an output that is one of the command's inputs, or that
//! holds another [`Kind`] of file.

mod kind;
mod plan;
mod replace;
pub mod signals;

pub use kind::Kind;
pub use plan::{Destination, Plan};
pub use replace::replace_file;
