//! The lessons' kernels: one module per lesson, compiled to `ptx/<module>.ptx` by
//! `cargo xtask build-ptx`. [`batches`], [`collective`], [`rows`] and [`words`] are helpers that
//! lessons share.
//!
//! The crate also compiles for the host, so that editors, `cargo doc` and CPU code can see it.

#![no_std]
#![deny(unsafe_op_in_unsafe_fn)]
// `#[kernel]` makes a function `extern "C"`, and a slice is no C type: it travels as pointer and
// length. The macro also tests for a 32-bit target that Rust no longer has.
#![allow(improper_ctypes_definitions, unexpected_cfgs)]

extern crate alloc;

pub mod add_numbers;
pub mod attention;
pub mod attention_mma;
pub mod attention_wgmma;
pub mod banks;
pub mod batches;
pub mod bfs;
pub mod blur;
pub mod calibrate;
pub mod coalescing;
pub mod collective;
pub mod compact;
pub mod costs;
pub mod crowd;
pub mod devices;
pub mod divergence;
pub mod dot;
pub mod fast_math;
pub mod fft;
pub mod gpt2;
pub mod graphs;
pub mod heat;
pub mod hello;
pub mod histogram;
pub mod indexing;
pub mod integral;
pub mod julia;
pub mod layer_norm;
pub mod matmul;
pub mod matmul_tma;
pub mod matrix_add;
pub mod multi_device;
pub mod occupancy;
pub mod raytrace;
pub mod reduce;
pub mod rows;
pub mod scan;
pub mod softmax;
pub mod sort;
pub mod spmv;
pub mod square;
pub mod tensor_cores;
pub mod tensor_cores_mma;
pub mod tensor_cores_wgmma;
pub mod transfers;
pub mod transpose;
pub mod vector_add;
pub mod words;
