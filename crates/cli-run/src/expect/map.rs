//! Where the wrong elements lie: as ranges, or as a map of a buffer's rows.

use std::ops::Range;

use util_text::format;

const MOST_RANGES: usize = 8;
const MOST_COLUMNS: usize = 64;
const MOST_ROWS: usize = 32;

/// Such as `[0..32], [40]`, or `[31, 63, .. 255 step 32]`.
pub fn ranges(ranges: &[Range<usize>]) -> String {
    let show = |range: &Range<usize>| match range.len() {
        1 => range.start.to_string(),
        _ => format!("{range:?}"),
    };
    if let [first, second, _, .., last] = ranges {
        let step = second.start - first.start;
        let repeats = |pair: &[Range<usize>]| {
            pair[1].start - pair[0].start == step && pair[1].len() == first.len()
        };
        if ranges.windows(2).all(repeats) {
            let [first, second, last] = [first, second, last].map(show);
            return format!("[{first}], [{second}] and so on, every {step}, to [{last}]");
        }
    }
    let shown = ranges.iter().take(MOST_RANGES);
    let text = Vec::from_iter(shown.map(|range| format!("[{}]", show(range)))).join(", ");
    match &ranges[ranges.len().min(MOST_RANGES)..] {
        [] => text,
        [only] => format!("{text}, [{}]", show(only)),
        rest @ [.., last] => format!(
            "{text} and {} more places, to [{}]",
            format::count(rest.len()),
            show(last)
        ),
    }
}

/// A character for each element or, in a large buffer, for each tile of them; then a legend.
pub fn map(wrong: impl Iterator<Item = usize>, width: usize, height: usize) -> String {
    // Tiles whose sides are powers of two line up with a kernel's blocks.
    let side = |length: usize, most| length.div_ceil(most).next_power_of_two();
    let (across, down) = (side(width, MOST_COLUMNS), side(height, MOST_ROWS));
    let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
    let mut counts = vec![0; columns * rows];
    for index in wrong {
        counts[index / width / down * columns + index % width / across] += 1;
    }
    let mark = |row: usize, column: usize| {
        let all = across.min(width - column * across) * down.min(height - row * down);
        match counts[row * columns + column] {
            0 => '.',
            count if count == all => 'X',
            _ => 'x',
        }
    };
    let label = |row: usize| format!("row {}", row * down);
    let margin = label(rows - 1).len().max("column".len());
    let ruler = (0..columns)
        .step_by(8)
        .map(|at| format!("{:<8}", at * across));
    let mut text = format!(
        "  {:>margin$}  {}\n",
        "column",
        String::from_iter(ruler).trim_end()
    );
    for row in 0..rows {
        let marks = String::from_iter((0..columns).map(|column| mark(row, column)));
        text += &format!("  {:>margin$}  {marks}\n", label(row));
    }
    text + &match across * down {
        1 => "  X is wrong, and . is right.".to_owned(),
        _ => format!(
            "  Each mark is {across}x{down} elements: X all wrong, x some wrong, . all right."
        ),
    }
}
