//! Each lesson's problem, solved on the CPU: the answer that its kernels are held to.
//!
//! These loops are timed beside the kernels, so this crate is optimised even for plain `cargo run`.

pub mod attention;
pub mod banks;
pub mod bfs;
pub mod blur;
pub mod coalescing;
pub mod compact;
pub mod crowd;
pub mod divergence;
pub mod dot;
pub mod fast_math;
pub mod fft;
pub mod gpt2;
pub mod graphs;
pub mod heat;
pub mod histogram;
pub mod indexing;
pub mod integral;
pub mod julia;
pub mod layer_norm;
pub mod matmul;
pub mod matrix_add;
pub mod multi_device;
pub mod occupancy;
pub mod raytrace;
pub mod reduce;
pub mod scan;
pub mod softmax;
pub mod sort;
pub mod spmv;
pub mod square;
pub mod tensor_cores;
pub mod transfers;
pub mod transpose;
pub mod vector_add;

/// Room for an answer. Its pages are touched here, so that the first timed loop does not pay.
pub fn unwritten(n: usize) -> Vec<f32> {
    vec![f32::NAN; n]
}
