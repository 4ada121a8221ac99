//! Arranges the spheres.

use kernels::raytrace::scene::Sphere;
use lab_verify::input;

const MIRROR_BALL: Sphere = Sphere {
    centre: [0.0, 1.9, 0.0],
    radius: 1.9,
    colour: [0.5, 0.5, 0.55],
    mirror: 0.85,
};
/// The other spheres stand between these distances from the middle.
const INNER: f32 = 2.4;
const OUTER: f32 = 6.0;
/// Fewer spheres than this keep their size, and leave the outside of the ring empty.
const FULL_RING: usize = 64;
/// The golden angle, in turns. It never lines two spheres up.
const GOLDEN_TURN: f32 = 0.381_966;

/// A mirror ball, with coloured spheres set round it like a sunflower's seeds. `rainbow` gives
/// the paint, from 0 to 255, for an angle in turns.
pub fn sunflower(count: usize, rainbow: fn(f32) -> [f32; 3]) -> Vec<Sphere> {
    let spacing = ((OUTER * OUTER - INNER * INNER) / count.max(FULL_RING) as f32).sqrt();
    let seed = |(i, random): (usize, f32)| {
        let turn = (i as f32 * GOLDEN_TURN).fract();
        let (sin, cos) = (turn * std::f32::consts::TAU).sin_cos();
        let distance = (INNER * INNER + spacing * spacing * i as f32).sqrt();
        let radius = spacing * (0.56 + 0.22 * random);
        Sphere {
            centre: [distance * cos, radius, distance * sin],
            radius,
            colour: rainbow(turn).map(|channel| (channel / 255.0).powi(3)),
            mirror: if i % 7 == 3 { 0.6 } else { 0.14 },
        }
    };
    let seeds = input::floats(count - 1, 1)
        .into_iter()
        .enumerate()
        .map(seed);
    std::iter::once(MIRROR_BALL).chain(seeds).collect()
}
