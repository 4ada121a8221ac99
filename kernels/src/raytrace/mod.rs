//! When is constant memory faster than global memory?
//!
//! A ray tracer follows a ray from the eye through each pixel, and asks which sphere it meets
//! first:
//!
//! ```text
//! for each pixel { for each sphere { keep the nearest hit } }
//! ```
//!
//! The outer loop becomes the grid. In the inner one, all 32 threads of a warp want the same sphere
//! at the same moment, and constant memory is built for just that: it serves one address at a time,
//! to every thread that asks for it. The kernels here differ in where they read the spheres, and in
//! what order. They are in `trace.rs`, and the geometry and the lighting in `optics.rs`.
//!
//! Those two use `nalgebra`, which is slow to compile. The host needs only [`scene`], so it sees them
//! only with this crate's `nalgebra` feature.

#[cfg(any(target_os = "cuda", feature = "nalgebra"))]
mod optics;
pub mod scene;
#[cfg(any(target_os = "cuda", feature = "nalgebra"))]
pub mod trace;
