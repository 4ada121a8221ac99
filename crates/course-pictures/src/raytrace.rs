//! Turns amounts of light into a picture for a screen.

use image::{Rgb, RgbImage};

use crate::png;
use lab::{Result, Shape};

/// A screen's brightness goes with about this power of a pixel's value.
const GAMMA: f32 = 2.2;

/// The picture as a PNG file. Light of 1 or more is white.
pub fn paint(light: &[[f32; 3]], shape: Shape) -> Result<Vec<u8>> {
    png(&RgbImage::from_fn(shape.width, shape.height, |x, y| {
        let pixel = light[(y * shape.width + x) as usize];
        Rgb(pixel.map(|channel| (255.0 * channel.powf(1.0 / GAMMA)).round() as u8))
    }))
}
