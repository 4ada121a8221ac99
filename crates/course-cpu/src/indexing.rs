//! The register that a launch's threads should sign.

use kernels::indexing::Line;
use lab_verify::verify::{self, Verdict};

pub const WARP_SIZE: u32 = 32;

/// Along x, y and z.
type Extents = (u32, u32, u32);

/// Walks through the launch in order and counts, so that it shares no formula with the kernels.
pub fn register(grid: Extents, block: Extents, n: usize) -> Vec<Line> {
    let threads = places(grid).flat_map(|b| places(block).map(move |t| (b, t)));
    let line = |(number, (b, t)): (u32, ([u32; 3], [u32; 3]))| {
        let lane = number % WARP_SIZE;
        [b[0], b[1], b[2], t[0], t[1], t[2], lane, number - lane]
    };
    (0..n as u32).zip(threads).map(line).collect()
}

/// Every place in a box, with x changing fastest.
fn places((dx, dy, dz): Extents) -> impl Iterator<Item = [u32; 3]> {
    (0..dz).flat_map(move |z| (0..dy).flat_map(move |y| (0..dx).map(move |x| [x, y, z])))
}

pub fn check(lines: &[Line], expected: &[Line]) -> Verdict {
    verify::exact(lines, expected)
}

/// How many lines are right.
pub fn signatures(lines: &[Line], expected: &[Line]) -> usize {
    lines.iter().zip(expected).filter(|(a, b)| a == b).count()
}
