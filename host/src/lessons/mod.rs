//! Each lesson's host code: allocate, copy, launch, copy back.
//!
//! These files know nothing of the course, so any of them can be pasted into a project. The kernels
//! are in the file of the same name under `kernels/src`.

pub mod add_numbers;
pub mod devices;
pub mod dot;
pub mod hello;
pub mod histogram;
pub mod indexing;
pub mod integral;
pub mod julia;
pub mod matmul;
pub mod matrix_add;
pub mod reduce;
pub mod scan;
pub mod square;
pub mod vector_add;
