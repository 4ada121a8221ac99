//! Warplab's stand-in for `rustc_codegen_nvvm`. It holds none of rust-cuda's code.
//!
//! `cuda_builder` depends on a crate of this name, and the real one builds only on a nightly Rust of
//! 2021. Its work is done by `ptx-builder`, so there is nothing here.
