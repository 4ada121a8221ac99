//! Each lesson's problem, solved on the CPU: the answer that its kernels are held to.
//!
//! These loops are timed beside the kernels, so this crate is optimised even for plain `cargo run`.

pub mod vector_add;
