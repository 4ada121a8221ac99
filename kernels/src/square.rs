//! Can the host and the device share one function?
//!
//! CUDA C marks each function `__host__`, `__device__` or both. Rust needs no mark: this crate is
//! compiled twice, and a function goes wherever it is called.
//!
//! Both kernels square an array in place. That is safe because each element has one thread, which
//! reads it and writes it, and no other thread looks at it.

use cuda_ext::Out;
use cuda_std::{kernel, thread};

/// Thread `i` replaces element `i` with its square.
///
/// One buffer is both input and output, so a second launch would square the squares.
///
/// # Safety
///
/// The launch must be one-dimensional, and `values` must hold `n` initialised values.
#[kernel]
pub unsafe fn square_in_place(values: Out<f32>, n: u32) {
    let i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    if i < n {
        let value = values.read(i as usize);
        values.write(i as usize, value * value);
    }
}

/// An ordinary function. The kernel below calls it, and so does the host.
pub fn square(x: f32) -> f32 {
    x * x
}

/// The same, with the arithmetic moved into [`square`], where the CPU can call it and test it.
///
/// The call is inlined, so it costs nothing.
///
/// # Safety
///
/// The launch must be one-dimensional, and `values` must hold `n` initialised values.
#[kernel]
pub unsafe fn square_by_function(values: Out<f32>, n: u32) {
    let i = thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x();
    if i < n {
        let value = values.read(i as usize);
        values.write(i as usize, square(value));
    }
}
