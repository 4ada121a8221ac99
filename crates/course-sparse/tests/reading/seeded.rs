//! Random files, set against a dense matrix that was filled in as they were written.

use std::fmt::Write;

use lab_verify::input;

use crate::{dense, edges, matrix};

/// Draws numbers below the limits that it is given.
fn dice(seed: u32) -> impl FnMut(usize) -> usize {
    let mut words = input::words(256, seed).into_iter();
    move |limit| words.next().unwrap() as usize % limit
}

fn random_file(seed: u32) -> (String, Vec<Vec<f32>>) {
    let mut below = dice(seed);
    let (symmetry, sign) = [("general", 0.), ("symmetric", 1.), ("skew-symmetric", -1.)][below(3)];
    let rows = 1 + below(9);
    let width = if sign == 0.0 { 1 + below(9) } else { rows };
    let (mut expected, mut body, mut count) = (vec![vec![0.0; width]; rows], String::new(), 0);
    for _ in 0..below(40) {
        let (row, column, value) = (below(rows), below(width), below(64) as f32 / 4.0 - 8.0);
        if sign != 0.0 && (column > row || column == row && sign < 0.0) {
            continue;
        }
        expected[row][column] += value;
        if sign != 0.0 && row != column {
            expected[column][row] += sign * value;
        }
        let (gap, end) = ([" ", "\t"][below(2)], ["\n", "\r\n", "\n%\n"][below(3)]);
        write!(body, "{}{gap}{} {value:e}{end}", row + 1, column + 1).unwrap();
        count += 1;
    }
    let banner = format!("%%MatrixMarket matrix coordinate real {symmetry}");
    (
        format!("{banner}\n{rows} {width} {count}\n{body}"),
        expected,
    )
}

#[test]
fn a_random_matrix_is_read_as_it_was_written() {
    for seed in 0..300 {
        let (text, expected) = random_file(seed);
        assert_eq!(dense(&matrix(&text).unwrap()), expected, "{text}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_sound_result() {
    const STRAYS: &[u8] = b"09-+.dD ,;\n%#\"\xc3\xff";
    for seed in 0..1000 {
        let (mut bytes, mut below) = (random_file(seed).0.into_bytes(), dice(!seed));
        let place = below(bytes.len());
        bytes[place] = STRAYS[below(STRAYS.len())];
        match matrix(&bytes) {
            Ok(matrix) => assert!(dense(&matrix).concat().iter().all(|it| it.is_finite())),
            Err(message) => assert!(message.contains(": line "), "{message}"),
        }
        if let Ok(list) = edges(&bytes) {
            assert!((list.edges.concat().iter()).all(|&end| (end as usize) < list.ids.len()));
        }
    }
}
