//! What do accurate functions cost, and what do fast ones get wrong?
//!
//! ```text
//! for i in 0..n { output[i] = sin(x[i]) }    // or x[i] to the power y[i], or x[i] / y[i]
//! ```
//!
//! The hardware can only approximate a sine, a logarithm, an exponential and a reciprocal. An
//! accurate function is a small program built on those and on multiply-adds. In all three kernels,
//! thread `i` takes element `i`.

use core::ops::{Add, Mul};

use cuda_ext::fast;
use cuda_std::{kernel, thread, GpuFloat};

/// How often each thread evaluates its function, so that arithmetic and not memory sets the pace.
pub const REPEATS: u32 = 64;

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(target_os = "cuda"), derive(cust_core::DeviceCopy))]
pub enum Function {
    Sine,
    Power,
    Division,
}

/// `f(x)`, computed [`REPEATS`] times. Each argument is `x` plus `zero` times the result before. The
/// compiler cannot know that the host passes 0, so it has to keep every evaluation.
#[inline(always)]
fn repeat<T: Copy + Add<Output = T> + Mul<Output = T>>(x: T, zero: T, f: impl Fn(T) -> T) -> T {
    (0..REPEATS).fold(x, |result, _| f(x + zero * result))
}

/// Accurate `f32`: what `sin`, `powf` and `/` mean unless you ask for something else.
///
/// # Safety
///
/// The launch must be one-dimensional. `output` must be as long as `x`, and overlap no input.
#[kernel]
pub unsafe fn fast_math_accurate(
    function: Function,
    x: &[f32],
    y: &[f32],
    output: *mut f32,
    zero: f32,
) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < x.len() {
        let (x, y) = (x[i], y[i]);
        let result = match function {
            Function::Sine => repeat(x, zero, GpuFloat::sin),
            Function::Power => repeat(x, zero, |x| GpuFloat::powf(x, y)),
            Function::Division => repeat(y, zero, |y| x / y),
        };
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = result };
    }
}

/// Approximate `f32`: the hardware's own instructions, with no correction and no care for edge cases.
///
/// # Safety
///
/// As for [`fast_math_accurate`].
#[kernel]
pub unsafe fn fast_math_approximate(
    function: Function,
    x: &[f32],
    y: &[f32],
    output: *mut f32,
    zero: f32,
) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < x.len() {
        let (x, y) = (x[i], y[i]);
        let result = match function {
            Function::Sine => repeat(x, zero, fast::sin),
            Function::Power => repeat(x, zero, |x| fast::pow(x, y)),
            Function::Division => repeat(y, zero, |y| fast::divide(x, y)),
        };
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = result };
    }
}

/// Accurate `f64`: 29 more bits take longer polynomials, on units that most cards have few of.
///
/// # Safety
///
/// As for [`fast_math_accurate`].
#[kernel]
pub unsafe fn fast_math_double(
    function: Function,
    x: &[f32],
    y: &[f32],
    output: *mut f64,
    zero: f64,
) {
    let i = (thread::block_idx_x() * thread::block_dim_x() + thread::thread_idx_x()) as usize;
    if i < x.len() {
        let (x, y) = (f64::from(x[i]), f64::from(y[i]));
        let result = match function {
            Function::Sine => repeat(x, zero, GpuFloat::sin),
            Function::Power => repeat(x, zero, |x| GpuFloat::powf(x, y)),
            Function::Division => repeat(y, zero, |y| x / y),
        };
        // SAFETY: `i` is in range, and no other thread has the same one.
        unsafe { *output.add(i) = result };
    }
}
