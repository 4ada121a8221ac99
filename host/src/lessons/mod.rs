//! Each lesson's host code: allocate, copy, launch, copy back.
//!
//! These files know nothing of the course, so any of them can be pasted into a project. The kernels
//! are in the file of the same name under `kernels/src`.

pub mod vector_add;
