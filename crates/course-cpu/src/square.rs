//! Squares an array, with and without the kernels' function.

use kernels::square::square;

/// Does without [`square`], which could not find its own mistake. The `f64` product is exact, so
/// rounding it gives just what an `f32` multiplication must.
pub fn square_all(values: &mut [f32]) {
    for value in values {
        *value = (f64::from(*value) * f64::from(*value)) as f32;
    }
}

/// Calls the function that the kernel calls, now compiled for the CPU.
pub fn by_the_kernels_function(values: &[f32]) -> Vec<f32> {
    values.iter().map(|&x| square(x)).collect()
}
