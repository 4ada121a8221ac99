//! Kernel crates, built by `CudaBuilder` and by `cargo xtask build-ptx --crate`.

#![cfg(target_os = "linux")]

mod dependencies;
mod folder;
mod forms;
mod options;
mod scratch;
