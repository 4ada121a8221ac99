//! How do threads share a matrix whose rows are of any length?
//!
//! This is y = A x for a sparse matrix A, of which only the entries that are not zero are stored:
//!
//! ```text
//! for row in 0..rows {
//!     for i in starts[row]..starts[row + 1] { y[row] += values[i] * x[columns[i]] }
//! }
//! ```
//!
//! Read them in this order: [`rows`], [`path`], [`merge`], [`tile`], [`tuned`].
//!
//! # Buffers
//!
//! The matrix is in compressed sparse rows (CSR). `columns` and `values` hold its entries, row by
//! row. `starts` says where each row begins in them, and ends with their length, so it starts at 0
//! and never falls. There is at least one entry, and rows and entries together are fewer than 2³¹.
//! Every column is an index of `x`. `y` has an element for each row, and overlaps no other buffer.

pub mod merge;
pub mod path;
pub mod rows;
pub mod tile;
pub mod tuned;
