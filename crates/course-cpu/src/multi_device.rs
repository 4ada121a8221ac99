//! A dot product, summed in `f64`.

pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    let product = |(&a, &b)| f64::from(a) * f64::from(b);
    a.iter().zip(b).map(product).sum()
}
