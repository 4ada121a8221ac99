//! Refuses a table with a cell missing. Lines of any lengths are still a fair way to type a list.

use super::lines::{Line, Lines};

#[derive(Clone, Copy)]
pub struct Row {
    line: u32,
    pub numbers: u32,
    /// Whether a delimiter follows the last number.
    pub ends_open: bool,
}

impl Row {
    pub fn on(line: Line) -> Self {
        Self {
            line: line.number,
            numbers: 0,
            ends_open: false,
        }
    }

    fn refusal(&self, width: u32) -> String {
        let Self { line, numbers, .. } = *self;
        if self.ends_open && numbers < width {
            return format!("line {line}: column {} is empty", numbers + 1);
        }
        format!("line {line}: the table has {width} columns, and this row has {numbers}")
    }
}

pub fn check(rows: &[Row], names: Option<Columns>) -> Result<(), String> {
    let Some((last, earlier)) = rows.split_last() else {
        return Ok(());
    };
    let all_have = |rows: &[Row], width| match rows.iter().find(|row| row.numbers != width) {
        Some(row) => Err(row.refusal(width)),
        None => Ok(()),
    };
    if let Some(Columns { count, are_quoted }) = names {
        if are_quoted && rows.iter().all(|row| row.numbers == count + 1) {
            return Err(format!(
                "line {}: the first column has no heading, so it may only number the rows. Save \
                 the file without it",
                rows[0].line
            ));
        }
        let fits =
            |row: &Row| row.numbers == count || row.numbers + u32::from(row.ends_open) == count;
        if rows.iter().any(fits) {
            return all_have(rows, count);
        }
    }

    let closed = rows.iter().filter(|row| !row.ends_open);
    let widest = closed.map(|row| row.numbers).max().unwrap_or(0);
    if let Some(row) = rows
        .iter()
        .find(|row| row.ends_open && row.numbers < widest)
    {
        return Err(row.refusal(widest));
    }
    let is_wrapped_list = earlier.iter().all(|row| row.ends_open);
    match usual_width(rows).filter(|&width| width > 1 && !is_wrapped_list) {
        // A short last row moves no number.
        Some(width) if last.numbers < width => all_have(earlier, width),
        Some(width) => all_have(rows, width),
        None => Ok(()),
    }
}

/// The width of most rows, if there are several of them.
fn usual_width(rows: &[Row]) -> Option<u32> {
    let mut widths: Vec<u32> = rows.iter().map(|row| row.numbers).collect();
    let (_, &mut median, _) = widths.select_nth_unstable(rows.len() / 2);
    let count = widths.iter().filter(|&&width| width == median).count();
    (count > 1 && 2 * count > rows.len()).then_some(median)
}

/// Where spaces line columns up, refuses a row that reaches the last column with too few numbers.
pub fn check_gaps<'a>(mut body: impl Lines<'a>) -> Result<(), String> {
    let words = |line: &Line| line.text.split_whitespace().count();
    let Some(full) = body.clone().max_by_key(words) else {
        return Ok(());
    };
    let width = words(&full);
    let last_column = full.text.trim_end().rfind(' ').unwrap_or(0);
    let has_gap = |line: &Line| {
        let text = line.text.trim_end();
        words(line) < width
            && text.contains("  ")
            && text.rfind(' ') >= Some(last_column.saturating_sub(1))
    };
    match body.find(has_gap) {
        Some(line) => Err(line.refusal(format!("one of the {width} columns is empty"))),
        None => Ok(()),
    }
}

/// Refuses a blank line within a single column, which is how a spreadsheet saves an empty cell.
pub fn check_blank_lines<'a>(body: impl Lines<'a>) -> Result<(), String> {
    let body = body.skip_while(Line::is_blank);
    let pairs = body.clone().zip(body.skip(1));
    // Python on Windows leaves a blank line after every row.
    let is_double_spaced = pairs
        .clone()
        .all(|(above, below)| above.is_blank() || below.is_blank());
    match pairs
        .clone()
        .find(|(above, below)| above.is_blank() && !below.is_blank())
    {
        Some((blank, _)) if !is_double_spaced => Err(blank.refusal("column 1 is empty")),
        _ => Ok(()),
    }
}

/// A heading that names several columns.
#[derive(Clone, Copy)]
pub struct Columns {
    pub count: u32,
    /// Whether each name has quotes, as R writes them.
    pub are_quoted: bool,
}
