//! A matrix product, by a library that is tuned for CPUs.

use kernels::matmul::Sides;
use lab_verify::cores;

/// The product in `f64`. All three matrices are stored row by row.
pub fn multiply(a: &[f32], b: &[f32], Sides { m, n, k }: Sides) -> Vec<f64> {
    assert!(Some(a.len()) == m.checked_mul(k) && Some(b.len()) == k.checked_mul(n));
    let widen = |values: &[f32]| -> Vec<f64> { values.iter().copied().map(f64::from).collect() };
    let (a, b) = (widen(a), widen(b));
    let mut c = vec![0.0; m * n];
    cores::fill(&mut c, n, |first_row, c| {
        let rows = c.len() / n;
        let a = &a[first_row * k..][..rows * k];
        let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
        // After each pointer come the steps to the next row and to the next column.
        let (a_row, row) = (k as isize, n as isize);
        // SAFETY: the three hold `rows` × k, k × n and `rows` × n values, and `c` overlaps neither.
        unsafe { matrixmultiply::dgemm(rows, k, n, 1.0, a, a_row, 1, b, row, 1, 0.0, c, row, 1) };
    });
    c
}
