//! The picture that `blur` uses when given none: a city at sunset, beyond a grid.
//!
//! It has detail at every scale, from windows to the sun, to show which a blur takes away.

use crate::photo::Photo;
use crate::{Colour, gradient};
use lab::Shape;
use lab_verify::input;

/// From the top of the picture to the horizon.
const SKY: [Colour; 5] = [
    [12.0, 12.0, 44.0],
    [40.0, 24.0, 92.0],
    [110.0, 36.0, 130.0],
    [214.0, 62.0, 126.0],
    [255.0, 150.0, 96.0],
];
const SUN: [Colour; 3] = [
    [255.0, 250.0, 190.0],
    [255.0, 204.0, 84.0],
    [255.0, 110.0, 96.0],
];
/// From the horizon to the bottom of the picture.
const GROUND: [Colour; 3] = [[130.0, 40.0, 124.0], [36.0, 20.0, 80.0], [12.0, 12.0, 44.0]];
const GRID: [Colour; 2] = [[255.0, 110.0, 190.0], [90.0, 240.0, 255.0]];
const WALL: Colour = [16.0, 12.0, 40.0];
const WINDOW: Colour = [255.0, 222.0, 130.0];
const STAR: Colour = [255.0; 3];

/// Lengths are in heights of the picture.
const HORIZON: f32 = 0.66;
const SUN_CENTRE: f32 = 0.38;
const SUN_RADIUS: f32 = 0.28;
const WINDOW_SPACING: f32 = 1.0 / 60.0;
const STAR_SPACING: f32 = 1.0 / 180.0;
/// Too faint to see, but it sets each value apart from its neighbours.
const GRAIN: f32 = 0.001;

pub fn sunset(shape: Shape) -> Photo {
    let (width, height) = (shape.width as usize, shape.height as f32);
    let dice = input::words(1 << 12, 1);
    // A number in [0, 1) that depends only on the square of a lattice.
    let chance = |column: f32, row: f32| {
        let square = column.floor() as i64 + 331 * row.floor() as i64;
        (dice[square as usize % dice.len()] >> 8) as f32 / (1 << 24) as f32
    };
    let mut values = input::floats(4 * shape.area(), 2);
    for (i, pixel) in values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let x = ((i % width) as f32 + 0.5 - width as f32 / 2.0) / height;
        let y = ((i / width) as f32 + 0.5) / height;
        let colour = if y > HORIZON {
            ground(x, y)
        } else {
            city(x, y, chance).unwrap_or_else(|| sky(x, y, chance))
        };
        for (grain, value) in pixel.iter_mut().zip(colour) {
            *grain = value / 255.0 * (1.0 - GRAIN * grain.abs());
        }
        pixel[3] = 1.0;
    }
    Photo { shape, values }
}

fn sky(x: f32, y: f32, chance: impl Fn(f32, f32) -> f32) -> Colour {
    let down_the_sun = (y - SUN_CENTRE + SUN_RADIUS) / (2.0 * SUN_RADIUS);
    let in_a_gap = (down_the_sun * 13.0).fract() < 0.9 * (down_the_sun - 0.3);
    if x.hypot(y - SUN_CENTRE) < SUN_RADIUS && !in_a_gap {
        gradient(&SUN, down_the_sun)
    } else if chance(x / STAR_SPACING, y / STAR_SPACING) < 0.012 * (1.0 - y / 0.4) {
        STAR
    } else {
        gradient(&SKY, y / HORIZON)
    }
}

/// A building is five windows wide. They grow taller away from the sun.
fn city(x: f32, y: f32, chance: impl Fn(f32, f32) -> f32) -> Option<Colour> {
    let (column, floor) = (x / WINDOW_SPACING, (HORIZON - y) / WINDOW_SPACING);
    let building = (column / 5.0).floor();
    let tallest = 3.0 + 2.6 * (building + 0.5).abs().min(8.0);
    let floors = (tallest * (0.35 + 0.65 * chance(building, -1.0))).ceil();
    let is_glass = |at: f32| (0.3..0.7).contains(&(at - at.floor()));
    let is_lit = is_glass(column) && is_glass(floor) && chance(column, floor) < 0.45;
    (floor < floors + 0.3).then_some(if is_lit && floor < floors {
        WINDOW
    } else {
        WALL
    })
}

fn ground(x: f32, y: f32) -> Colour {
    let nearness = (y - HORIZON) / (1.0 - HORIZON);
    let distance = 1.0 / (nearness + 0.2);
    let on_a_line = |at: f32, thickness: f32| (at - at.round()).abs() < thickness;
    if on_a_line(5.0 * x * distance, 0.04) || on_a_line(2.2 * distance, 0.035 * distance) {
        gradient(&GRID, nearness)
    } else {
        gradient(&GROUND, nearness)
    }
}
