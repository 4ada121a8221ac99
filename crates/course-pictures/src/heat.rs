//! The plate that `heat` starts from, and the animation of its temperatures.

use std::time::Duration;

use image::{Rgb, RgbImage};
use kernels::heat::FREE;

use crate::animation::gif;
use crate::{Colour, gradient};
use lab::{Result, Shape};
use lab_verify::input;

const COLD: f32 = 10.0;
const HOT: f32 = 90.0;
const DISCS_IN_AN_ARM: usize = 12;

/// From cold to hot.
const PALETTE: [Colour; 11] = [
    [232.0, 255.0, 255.0],
    [120.0, 232.0, 240.0],
    [36.0, 176.0, 222.0],
    [24.0, 112.0, 196.0],
    [26.0, 56.0, 140.0],
    [14.0, 14.0, 44.0],
    [104.0, 30.0, 116.0],
    [200.0, 52.0, 104.0],
    [250.0, 122.0, 62.0],
    [255.0, 200.0, 84.0],
    [255.0, 252.0, 214.0],
];
/// Temperatures are drawn in bands, whose borders are isotherms. An odd count puts the starting
/// temperature in the middle of one.
const BANDS: f32 = 31.0;
/// The animation has this longer side, whatever the plate's size.
const SIDE: u32 = 600;
const FRAME_TIME: Duration = Duration::from_millis(100);

/// Two spiral arms of discs, one hot and one cold.
pub fn sources(shape: Shape) -> Vec<f32> {
    let (width, height) = (shape.width as f32, shape.height as f32);
    let mut sources = vec![FREE; shape.area()];
    for (side, temperature) in [(1.0, HOT), (-1.0, COLD)] {
        for disc in 0..DISCS_IN_AN_ARM {
            let along = disc as f32 / (DISCS_IN_AN_ARM - 1) as f32;
            let (sin, cos) = (0.6 + 5.4 * along.powf(0.85)).sin_cos();
            let reach = side * (0.07 + 0.35 * along);
            let (centre_x, centre_y) = (
                width * (0.5 + reach * cos),
                height * (0.5 + 1.1 * reach * sin),
            );
            let radius = width.min(height) * (0.018 + 0.034 * along);
            let span = |centre: f32, extent: f32| {
                (centre - radius) as usize..(centre + radius + 1.0).min(extent) as usize
            };
            for y in span(centre_y, height) {
                for x in span(centre_x, width) {
                    if (x as f32 + 0.5 - centre_x).hypot(y as f32 + 0.5 - centre_y) <= radius {
                        sources[y * shape.width as usize + x] = temperature;
                    }
                }
            }
        }
    }
    sources
}

/// Lukewarm, but different from cell to cell, so that reading the wrong neighbour shows.
pub fn starting_temperatures(shape: Shape) -> Vec<f32> {
    let noise = input::floats(shape.area(), 1).into_iter();
    noise.map(|noise| (COLD + HOT) / 2.0 + noise).collect()
}

/// The frames of an animation of a plate.
pub struct Film {
    plate: Shape,
    frames: Vec<RgbImage>,
}

impl Film {
    pub fn new(plate: Shape, frames: usize) -> Self {
        Self {
            plate,
            frames: Vec::with_capacity(frames),
        }
    }

    /// Draws frame number `frame`, unless an earlier variant has.
    pub fn expose(&mut self, frame: usize, temperatures: &[f32]) {
        if frame == self.frames.len() {
            self.frames.push(paint(self.plate, temperatures));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn into_gif(self) -> Result<Vec<u8>> {
        gif(self.frames, FRAME_TIME)
    }
}

fn paint(Shape { width, height }: Shape, temperatures: &[f32]) -> RgbImage {
    let longer = width.max(height);
    // For each pixel along an axis: the cells either side of it, and how far it is between them.
    let axis = |cells: u32| -> Vec<(usize, usize, f32)> {
        let pixels = (cells * SIDE).div_ceil(longer);
        let between = |pixel| {
            let at = ((pixel as f32 + 0.5) * cells as f32 / pixels as f32 - 0.5).max(0.0);
            (
                at as usize,
                (at as usize + 1).min(cells as usize - 1),
                at.fract(),
            )
        };
        (0..pixels).map(between).collect()
    };
    let (columns, rows) = (axis(width), axis(height));
    let colours: Vec<Rgb<u8>> = (0..BANDS as usize)
        .map(|band| Rgb(gradient(&PALETTE, band as f32 / (BANDS - 1.0)).map(|value| value as u8)))
        .collect();
    let blend = |from: f32, to: f32, share: f32| from + share * (to - from);

    RgbImage::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
        let ((left, right, across), (above, below, down)) = (columns[x as usize], rows[y as usize]);
        let in_row = |row: usize| {
            let row = &temperatures[row * width as usize..];
            blend(row[left], row[right], across)
        };
        let warmth = (blend(in_row(above), in_row(below), down) - COLD) / (HOT - COLD);
        colours[((warmth * BANDS) as usize).min(colours.len() - 1)]
    })
}
