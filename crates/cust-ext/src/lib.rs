//! What host code needs and `cust` lacks. It is the host's twin of `cuda_ext`.
//!
//! - A [`Plane`] is a rectangle of device memory, which a kernel can also read as a texture.
//! - A [`Graph`] records a stream's work once, and replays it with one call.
//! - A [`TensorMap`] describes an array to TMA, which copies tiles of it.
//! - [`launch_cooperative!`] starts a grid whose blocks may wait for each other.

mod cooperative;
mod graph;
mod plane;
mod resources;
mod tensor_map;
mod texture;

pub use cooperative::{can_launch_cooperatively, most_cooperative_blocks};
pub use cuda_ext::{Bf16, Bf16x2, Bf16x8, F16, F16x2, F16x8, Float4};
pub use graph::Graph;
pub use plane::Plane;
pub use resources::{allow_shared_bytes, multiprocessors};
pub use tensor_map::{Swizzle, TensorElement, TensorMap};
pub use texture::{BufferTexture, Filter, longest_1d_texture};

/// What [`launch_cooperative!`] expands to. Not for direct use.
#[doc(hidden)]
pub mod __private {
    pub use launch;

    pub use crate::cooperative::submit;
}
