//! Copies in several orders, and the inputs for them.

use kernels::coalescing::Particle;
use lab_verify::input;

/// Every index below `n` once, shuffled.
pub fn shuffled(n: usize) -> Vec<u32> {
    let mut places: Vec<u32> = (0..n as u32).collect();
    for (i, random) in input::words(n, 3).into_iter().enumerate() {
        places.swap(i, random as usize % (i + 1));
    }
    places
}

/// A particle for each of `speeds`.
pub fn particles(masses: &[f32], speeds: &[f32]) -> Vec<Particle> {
    let particle = |i: usize| Particle {
        x: i as f32,
        y: -(i as f32),
        speed: speeds[i],
        mass: masses[i],
    };
    (0..speeds.len()).map(particle).collect()
}

pub fn copy(input: &[f32], output: &mut [f32]) {
    output.copy_from_slice(&input[..output.len()]);
}

pub fn copy_strided(input: &[f32], stride: usize, output: &mut [f32]) {
    let n = output.len();
    for (i, output) in output.iter_mut().enumerate() {
        *output = input[i * stride % n];
    }
}

pub fn gather(input: &[f32], places: &[u32], output: &mut [f32]) {
    for (output, &place) in output.iter_mut().zip(places) {
        *output = input[place as usize];
    }
}

pub fn scatter(input: &[f32], places: &[u32], output: &mut [f32]) {
    for (&value, &place) in input.iter().zip(places) {
        output[place as usize] = value;
    }
}

pub fn momenta(masses: &[f32], speeds: &[f32], output: &mut [f32]) {
    for ((output, mass), speed) in output.iter_mut().zip(masses).zip(speeds) {
        *output = mass * speed;
    }
}
