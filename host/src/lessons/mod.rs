//! Each lesson's host code: allocate, copy, launch, copy back.
//!
//! These files know nothing of the course, so any of them can be pasted into a project. The kernels
//! are in the file of the same name under `kernels/src`.

pub mod add_numbers;
pub mod attention;
pub mod banks;
pub mod bfs;
pub mod blur;
pub mod coalescing;
pub mod compact;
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
