//! The extent of a grid or a block, as it is typed.

use std::fmt::{self, Display};

use util_text::parse;

/// Along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent(pub [u32; 3]);

impl Extent {
    /// Reads `256`, `16x16`, `8x8x4` or `(8, 8, 4)`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let inside = text.trim().trim_start_matches('(').trim_end_matches(')');
        let sides: Vec<&str> = inside.split(['x', 'X', '×', ',']).collect();
        if sides.len() > 3 {
            return Err("there are at most three dimensions, as in 8x8x4".to_owned());
        }
        if (inside.split(',').skip(1)).any(|side| side.len() == 3 && side.starts_with('0')) {
            return Err("a comma parts dimensions here: write a thousand as 1000".to_owned());
        }
        let mut extent = [1; 3];
        for (length, side) in extent.iter_mut().zip(sides) {
            *length = parse::count(1..=i32::MAX as usize)(side)? as u32;
        }
        Ok(Self(extent))
    }

    pub fn volume(self) -> u128 {
        self.0.into_iter().map(u128::from).product()
    }

    pub fn tuple(self) -> (u32, u32, u32) {
        self.0.into()
    }
}

impl Display for Extent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [x, 1, 1] => write!(formatter, "{x}"),
            [x, y, 1] => write!(formatter, "{x}x{y}"),
            [x, y, z] => write!(formatter, "{x}x{y}x{z}"),
        }
    }
}
