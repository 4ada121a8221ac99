//! What kernels need and `cuda_std` lacks.
//!
//! | item | for |
//! |---|---|
//! | [`Out`] | a buffer that a kernel writes, with checked indices |
//! | [`View2D`], [`Out2D`] | a slice or an `Out` as rows and columns |
//! | [`Atomics`] | a buffer that many threads update at once |
//! | [`checked_shared!`] | memory that a block's threads share, as an `Out` |
//! | [`shared!`], [`SharedArray`], [`SharedTile`] | the same with no checks, for tuned kernels |
//! | [`constant!`] | constant memory, which the host fills by name |
//! | [`Texture1D`], [`Texture2D`] | reading through the texture unit |
//! | [`Float4`] | moving 16 bytes with one instruction |
//! | [`F16`], [`Bf16`], [`F16x2`], [`Bf16x2`] | floats of 16 bits, alone and in pairs |
//! | [`warp`] | shuffles, votes, matches and reductions |
//! | [`atomic`] | atomic operations and fences |
//! | [`grid`] | a barrier for all the blocks of a cooperative launch |
//! | [`cache`] | reading what is needed only once |
//! | [`async_copy`] | filling shared memory in the background |
//! | [`mma`] | a warp's matrix product on the tensor cores |
//! | [`SwizzledTile`], [`dynamic_shared`] | shared memory laid out for them |
//! | [`tma`], [`Mbarrier`] | copying a whole tile with one instruction, and waiting for it |
//! | [`wgmma`], [`warpgroup`] | the matrix product of four warps, on Hopper |
//! | [`named_barrier`] | a barrier for some of a block's warps |
//! | [`fast`] | approximate math |
//! | [`time`] | the cycle counter, and sleeping |
//! | [`println!`], [`print!`] | printing from a thread |
//! | [`assert!`], [`assert_eq!`], [`assert_ne!`] | assertions that show values |
//! | [`launch_bounds`] | promising a block size, so that registers can be budgeted |
//! | [`compute_capability!`] | a module that needs a newer GPU than the others |
//!
//! The crate compiles for the host as well, so that a function can serve both sides. What has no
//! meaning there panics when called.

#![no_std]
#![cfg_attr(
    target_os = "cuda",
    feature(
        asm_experimental_arch,
        link_llvm_intrinsics,
        rustc_attrs,
        stdarch_nvptx
    ),
    allow(internal_features)
)]

#[cfg(not(target_os = "cuda"))]
extern crate std;

#[macro_use]
mod instruction;

mod assert;
pub mod async_copy;
pub mod atomic;
mod atomic_slice;
pub mod cache;
mod checked_shared;
mod constant;
pub mod fast;
pub mod grid;
mod half;
mod mbarrier;
pub mod mma;
pub mod named_barrier;
mod out;
mod parameter;
mod print;
#[cfg(target_os = "cuda")]
mod runtime;
mod shared;
mod swizzle;
mod target;
mod texture;
pub mod time;
pub mod tma;
mod vector;
mod view;
pub mod warp;
pub mod warpgroup;
pub mod wgmma;

pub use atomic_slice::Atomics;
pub use constant::Constant;
pub use cuda_ext_macros::launch_bounds;
pub use half::{Bf16, Bf16x2, Bf16x8, F16, F16x2, F16x8};
pub use mbarrier::Mbarrier;
pub use out::Out;
pub use shared::{SharedArray, SharedTile, dynamic_shared};
pub use swizzle::SwizzledTile;
pub use texture::{Texel, Texture1D, Texture2D};
pub use vector::Float4;
pub use view::{Out2D, View2D};

/// What this crate's macros expand to. Not for direct use.
#[doc(hidden)]
pub mod __private {
    pub use crate::assert::fail;
    pub use crate::checked_shared::checked;
    pub use crate::parameter::Buffer;
    pub use crate::print::print;
    pub use crate::shared::Storage;
}
