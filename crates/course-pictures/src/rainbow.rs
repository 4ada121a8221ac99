//! A ring of colours, for showing an angle.

use crate::{Colour, gradient};

const RING: [Colour; 8] = [
    [255.0, 72.0, 88.0],
    [255.0, 150.0, 50.0],
    [255.0, 222.0, 70.0],
    [90.0, 220.0, 120.0],
    [50.0, 205.0, 235.0],
    [90.0, 125.0, 255.0],
    [215.0, 95.0, 240.0],
    [255.0, 72.0, 88.0],
];

/// The colour of an angle, given in whole turns.
pub fn rainbow(turns: f32) -> Colour {
    gradient(&RING, turns.rem_euclid(1.0))
}
