//! Lets `cust` build with no CUDA toolkit.
//!
//! `cust`'s build script calls the crate of this name to find a toolkit and link `libcuda`. Here
//! the `driver` crate defines those symbols, so there is nothing to find.

/// Links nothing.
pub fn include_cuda() {}
