//! Draws each agent as a streak of light, coloured by its heading.

use std::f32::consts::TAU;
use std::time::Duration;

use image::{Rgb, RgbImage};

use crate::animation::gif;
use crate::rainbow::rainbow;
use crate::{Colour, gradient};
use lab::Result;

/// The picture's side in pixels, and in the crowd's own units.
const SIDE: u32 = 400;
const SPAN: f32 = 2.4;
const FRAME_TIME: Duration = Duration::from_millis(50);

const NIGHT: Colour = [10.0, 12.0, 30.0];
const GLARE: Colour = [255.0, 252.0, 240.0];
/// Together these make few enough colours for a GIF to keep exactly.
const HUES: f32 = 36.0;
const SHADES: f32 = 6.0;

/// The light that falls on a pixel, and the sum of the headings that gave it.
#[derive(Clone, Copy, Default)]
struct Glow {
    light: f32,
    heading: [f32; 2],
}

/// The animation as a GIF file. An agent is x, y, vx and vy.
pub fn animate(frames: &[Vec<[f32; 4]>]) -> Result<Vec<u8>> {
    gif(frames.iter().map(|crowd| draw(crowd)), FRAME_TIME)
}

fn draw(crowd: &[[f32; 4]]) -> RgbImage {
    // A bigger crowd gets shorter and fainter streaks, so that it does not turn white.
    let room = (1000.0 / crowd.len() as f32).min(1.0);
    let (length, brightness) = (9.0 * room.powf(0.25), 1.3 * room.powf(0.4));

    let mut glows = vec![Glow::default(); (SIDE * SIDE) as usize];
    for &[x, y, vx, vy] in crowd {
        let head = [x, -y].map(|at| (at / SPAN + 0.5) * SIDE as f32);
        for behind in (0..length.ceil() as u32).map(|pixels| pixels as f32) {
            let (column, row) = (head[0] - behind * vx, head[1] + behind * vy);
            if [column, row]
                .iter()
                .all(|at| (0.0..SIDE as f32).contains(at))
            {
                let light = brightness * (1.0 - behind / length);
                let glow = &mut glows[(row as u32 * SIDE + column as u32) as usize];
                glow.light += light;
                glow.heading[0] += light * vx;
                glow.heading[1] += light * vy;
            }
        }
    }
    RgbImage::from_fn(SIDE, SIDE, |x, y| {
        Rgb(colour(glows[(y * SIDE + x) as usize]).map(|channel| channel as u8))
    })
}

fn colour(Glow { light, heading }: Glow) -> Colour {
    if light == 0.0 {
        return NIGHT;
    }
    let hue = rainbow((heading[1].atan2(heading[0]) / TAU * HUES).round() / HUES);
    let shade = (light / (light + 1.0) * SHADES).ceil() / (SHADES + 1.0);
    gradient(&[NIGHT, hue, GLARE], shade)
}
