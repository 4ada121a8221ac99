//! The Fourier transform of each row, in `f64`.
//!
//! This is Stockham's arrangement, which needs no bit reversal, so it shares no indexing with the kernels.

use std::f64::consts::TAU;
use std::mem::swap;

use kernels::fft::complex::Complex;
use lab_verify::{cores, input};

/// Seeded points, with both parts in [-1, 1).
pub fn points(count: usize) -> Vec<Complex> {
    let parts = input::floats(2 * count, 1);
    cores::tabulate(count, |i| Complex {
        re: parts[2 * i],
        im: parts[2 * i + 1],
    })
}

pub fn transform(input: &[Complex], width: usize) -> Vec<Complex> {
    let root = |k: usize| (-TAU * k as f64 / width as f64).sin_cos();
    let roots: Vec<(f64, f64)> = (0..width / 2).map(root).collect();
    let (mut now, mut next) = (vec![[0.0; 2]; width], vec![[0.0; 2]; width]);
    let mut output = Vec::with_capacity(input.len());
    for row in input.chunks(width) {
        for (wide, point) in now.iter_mut().zip(row) {
            *wide = [point.re.into(), point.im.into()];
        }
        for stage in 0..width.ilog2() {
            let (half, (evens, odds)) = (1 << stage, now.split_at(width / 2));
            for (j, (even, odd)) in evens.iter().zip(odds).enumerate() {
                let k = j & (half - 1);
                let (sin, cos) = roots[k * (width >> (stage + 1))];
                let (re, im) = (odd[0] * cos - odd[1] * sin, odd[0] * sin + odd[1] * cos);
                next[2 * j - k] = [even[0] + re, even[1] + im];
                next[2 * j - k + half] = [even[0] - re, even[1] - im];
            }
            swap(&mut now, &mut next);
        }
        output.extend(now.iter().map(|&[re, im]| Complex {
            re: re as f32,
            im: im as f32,
        }));
    }
    output
}

#[cfg(test)]
mod tests {
    use super::{TAU, points, transform};

    #[test]
    fn it_agrees_with_the_definition() {
        const WIDTH: usize = 64;
        let input = points(2 * WIDTH);
        for (index, got) in transform(&input, WIDTH).iter().enumerate() {
            let (mut re, mut im) = (0.0, 0.0);
            for (j, point) in input[index / WIDTH * WIDTH..][..WIDTH].iter().enumerate() {
                let (sin, cos) = (-TAU * (j * index) as f64 / WIDTH as f64).sin_cos();
                re += f64::from(point.re) * cos - f64::from(point.im) * sin;
                im += f64::from(point.re) * sin + f64::from(point.im) * cos;
            }
            assert!((f64::from(got.re) - re).hypot(f64::from(got.im) - im) < 2e-6);
        }
    }
}
