//! The two loops that a two-dimensional launch replaces.

pub fn add(a: &[f32], b: &[f32], c: &mut [f32], (width, height): (u32, u32)) {
    let (width, height) = (width as usize, height as usize);
    for row in 0..height {
        for column in 0..width {
            let i = row * width + column;
            c[i] = a[i] + b[i];
        }
    }
}
