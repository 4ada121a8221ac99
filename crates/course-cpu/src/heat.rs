//! Heat spreading through a plate, a row at a time.

use kernels::heat::FREE;

/// The temperatures of a plate `width` cells wide, `count` steps after `start`.
pub fn steps(width: u32, sources: &[f32], start: &[f32], count: usize) -> Vec<f32> {
    let (mut now, mut next) = (start.to_vec(), vec![0.0; start.len()]);
    for _ in 0..count {
        step(width, sources, &now, &mut next);
        (now, next) = (next, now);
    }
    now
}

pub fn step(width: u32, sources: &[f32], now: &[f32], next: &mut [f32]) {
    let (width, height) = (width as usize, now.len() / width as usize);
    let rows = next
        .chunks_exact_mut(width)
        .zip(sources.chunks_exact(width));
    for (y, (next, sources)) in rows.enumerate() {
        let row = |y: usize| &now[y * width..][..width];
        let (above, here, below) = (
            row(y.saturating_sub(1)),
            row(y),
            row((y + 1).min(height - 1)),
        );
        // With its ends repeated, a row needs no edge tests, and the loop can use SIMD.
        let extended = [&here[..1], here, &here[width - 1..]].concat();
        let (left, right) = (&extended[..width], &extended[2..][..width]);
        for x in 0..width {
            let average = (here[x] + left[x] + right[x] + above[x] + below[x]) * 0.2;
            next[x] = if sources[x] == FREE {
                average
            } else {
                sources[x]
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FREE, steps};

    #[test]
    fn heat_reaches_four_neighbours_and_a_source_keeps_its_temperature() {
        let (mut start, mut sources) = ([0.0; 9], [FREE; 9]);
        (start[4], sources[8]) = (5.0, 7.0);
        assert_eq!(
            steps(3, &sources, &start, 1),
            [0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0, 7.0]
        );
    }

    #[test]
    fn no_heat_crosses_the_edge() {
        let mut start = lab_verify::input::floats(21, 1);
        start[0] = 1000.0;
        let end = steps(7, &[FREE; 21], &start, 50);
        assert!((end.iter().sum::<f32>() - start.iter().sum::<f32>()).abs() < 0.05);
    }
}
