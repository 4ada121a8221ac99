//! The area under 4/(1 + x²) from 0 to 1, and the loops that a variant can leave to the host.

use kernels::integral::midpoint;

/// The whole problem, in `steps` strips.
pub fn area(steps: u32) -> f64 {
    let width = 1.0 / f64::from(steps);
    let height = |i| 4.0 / (1.0 + ((f64::from(i) + 0.5) * width).powi(2));
    let batch = |first: u32| (first..steps.min(first + 4096)).map(height).sum::<f64>();
    (0..steps).step_by(4096).map(batch).sum::<f64>() * width
}

/// Fills `xs` with the middles of as many strips.
pub fn midpoints(xs: &mut [f64]) {
    let width = 1.0 / xs.len() as f64;
    for (i, x) in xs.iter_mut().enumerate() {
        *x = midpoint(i as u32, width);
    }
}

/// Sums in batches, which gathers less rounding error than one running total.
pub fn sum(heights: &[f64]) -> f64 {
    let batches = heights.chunks(4096);
    batches.map(|batch| batch.iter().sum::<f64>()).sum()
}
