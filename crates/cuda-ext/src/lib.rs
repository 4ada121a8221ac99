//! What kernels need and `cuda_std` lacks or gets wrong.
//!
//! | item | for |
//! |---|---|
//! | [`println!`], [`print!`] | printing from a thread |
//! | [`Float4`] | moving 16 bytes with one instruction |
//! | [`launch_bounds`] | promising a block size, so that registers can be budgeted |
//! | [`compute_capability!`] | a module that needs a newer GPU than the others |
//!
//! The crate compiles for the host as well, so that a function can serve both sides.

#![no_std]
#![cfg_attr(
    target_os = "cuda",
    feature(link_llvm_intrinsics, rustc_attrs, stdarch_nvptx),
    allow(internal_features)
)]

#[cfg(not(target_os = "cuda"))]
extern crate std;

mod print;
#[cfg(target_os = "cuda")]
mod runtime;
mod target;
mod vector;

pub use cuda_ext_macros::launch_bounds;
pub use vector::Float4;

/// What this crate's macros expand to. Not for direct use.
#[doc(hidden)]
pub mod __private {
    pub use crate::print::print;
}
