//! Paints escape times as layers of cut paper: the longer a point survives, the higher and
//! brighter its layer, and each layer shades the one below.

use clap::ValueEnum;
use image::imageops::fast_blur;
use image::{ImageBuffer, Luma, Rgb, RgbImage};

use crate::{Colour, gradient, png};
use lab::{Result, Shape};

/// From the quickest escape to the slowest.
const OUTSIDE: [Colour; 9] = [
    [14.0, 16.0, 48.0],
    [36.0, 30.0, 96.0],
    [92.0, 40.0, 138.0],
    [176.0, 52.0, 134.0],
    [240.0, 96.0, 100.0],
    [255.0, 164.0, 84.0],
    [255.0, 220.0, 130.0],
    [255.0, 248.0, 214.0],
    [255.0, 255.0, 255.0],
];
/// From deep inside the set to its edge.
const INSIDE: [Colour; 4] = [
    [6.0, 12.0, 36.0],
    [8.0, 62.0, 98.0],
    [24.0, 150.0, 170.0],
    [170.0, 240.0, 232.0],
];

/// Blur radii, as shares of the picture's shorter side.
const SHADOW_RADIUS: f32 = 0.006;
const GLOW_RADIUS: f32 = 0.022;
const SHADOW_STRENGTH: f32 = 3.0;
const DARKEST_SHADOW: f32 = 0.6;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Colours {
    /// By escape time
    #[default]
    Escape,
    /// White for the points that stay, on black
    Classic,
}

/// The picture as a PNG file. A time of `steps` marks a point that stays.
pub fn paint(times: &[u32], shape: Shape, steps: u32, colours: Colours) -> Result<Vec<u8>> {
    let time = |x: u32, y: u32| times[(y * shape.width + x) as usize].min(steps);
    png(&match colours {
        Colours::Escape => layers(shape, steps, &heights(times, steps), time),
        Colours::Classic => RgbImage::from_fn(shape.width, shape.height, |x, y| {
            Rgb([if time(x, y) == steps { 255 } else { 0 }; 3])
        }),
    })
}

/// The height of each escape time's layer, from 0 to 1.
///
/// The scale spans the times that this picture has, bar the slowest few, so that every view uses
/// the whole palette. Most points leave early, and a logarithm spreads them out.
fn heights(times: &[u32], steps: u32) -> Vec<f32> {
    let mut escaped: Vec<u32> = times.iter().copied().filter(|&time| time < steps).collect();
    let mut level_at = |share: f64| match escaped.len() {
        0 => 0.0,
        count => (*escaped
            .select_nth_unstable((share * count as f64) as usize)
            .1 as f32)
            .ln_1p(),
    };
    let (lowest, highest) = (level_at(0.0), level_at(0.998));
    let span = (highest - lowest).max(1.0);
    (0..=steps)
        .map(|time| (((time as f32).ln_1p() - lowest) / span).clamp(0.0, 1.0))
        .collect()
}

fn layers(shape: Shape, steps: u32, heights: &[f32], time: impl Fn(u32, u32) -> u32) -> RgbImage {
    let height = |x, y| heights[time(x, y) as usize];
    let surroundings = blurred(shape, SHADOW_RADIUS, height);
    let glow = blurred(shape, GLOW_RADIUS, |x, y| f32::from(time(x, y) < steps));

    RgbImage::from_fn(shape.width, shape.height, |x, y| {
        let colour = if time(x, y) == steps {
            gradient(&INSIDE, 1.15 * glow[(x, y)][0].powf(0.7))
        } else {
            let sunk = (surroundings[(x, y)][0] - height(x, y)).max(0.0);
            let light = (1.0 - SHADOW_STRENGTH * sunk).max(DARKEST_SHADOW);
            // Shade that keeps more red than green stays warm instead of turning muddy.
            let [red, green, blue] = gradient(&OUTSIDE, height(x, y));
            [red * light.sqrt(), green * light, blue * light]
        };
        Rgb(colour.map(|channel| channel.round() as u8))
    })
}

fn blurred(
    shape: Shape,
    radius: f32,
    value: impl Fn(u32, u32) -> f32,
) -> ImageBuffer<Luma<f32>, Vec<f32>> {
    let sharp = ImageBuffer::from_fn(shape.width, shape.height, |x, y| Luma([value(x, y)]));
    fast_blur(
        &sharp,
        (radius * shape.width.min(shape.height) as f32).max(1.0),
    )
}
