//! Sparse matrices and graphs, read as the public collections ship them.
//!
//! A file may be plain, gzipped, or one of SuiteSparse's `.tar.gz`. A refusal names the file, and
//! the line if one is to blame.

mod csr;
pub mod edge_list;
mod file;
mod graph;
mod line;
pub mod matrix_market;

pub use csr::Csr;
pub use file::MOST_BYTES;
pub use graph::{Adjacency, Direction, Graph, MOST_VERTICES};
