//! Tells the titles and headings above a table from its first row.

use super::cells;
use super::lines::{Line, Lines};
use super::rows::Columns;
use crate::number::Scalar;

const MOST_HEADING_LINES: usize = 5;
/// What programs write in place of a number that is missing.
const MISSING: [&str; 9] = [
    "na", "n/a", "<na>", "null", "none", "nil", "missing", "-", "?",
];

/// Moves `lines` past the headings, and gives the last of them.
pub fn skip<'a>(lines: &mut impl Lines<'a>) -> Result<Option<Line<'a>>, String> {
    let mut last = None;
    for _ in 0..MOST_HEADING_LINES {
        let mut rest = lines.clone();
        match rest.find(|line| !line.is_unused()) {
            Some(line) if is_heading(line.text) => (last, *lines) = (Some(line), rest),
            _ => break,
        }
    }
    let lacks_name = |line: &Line| {
        let text = line.text.trim_start_matches("\"\"");
        text.starts_with([',', ';', '\t']) || text.starts_with("Unnamed: 0")
    };
    match last.filter(lacks_name) {
        Some(line) => Err(line.refusal(
            "the first column has no heading, so it may only number the rows. Save the file \
             without it",
        )),
        None => Ok(last),
    }
}

pub fn columns(heading: Line, delimiter: u8) -> Option<Columns> {
    let text = heading.text.trim();
    let record = cells::reader(text, delimiter).into_records().next()?.ok()?;
    let count = record.iter().filter(|name| !name.trim().is_empty()).count();
    let are_quoted = text.matches('"').count() == 2 * count;
    // Spaces part the words of a title too.
    (count > 1 && (delimiter != b' ' || are_quoted)).then_some(Columns {
        count: count as u32,
        are_quoted,
    })
}

/// Whether a line has a name in it, and no cell that belongs in a row.
fn is_heading(line: &str) -> bool {
    let cells = line.split([',', ';', '\t', '[', ']', '{', '}']);
    let mut cells = cells.map(|cell| cell.trim().trim_matches(['"', '\'']));
    cells.clone().any(is_name) && !cells.any(is_data)
}

/// Whether a cell has more values than words. `Run 1` has not.
fn is_data(cell: &str) -> bool {
    let is_value = |word: &&str| {
        let word = word.trim_matches(['"', '\'', '(', ')']);
        Scalar::F64.parse(word).is_ok()
            || Scalar::Unsigned(8).parse(word).is_ok()
            || Scalar::Bool.parse(word).is_ok()
            || MISSING.contains(&&*word.to_lowercase())
    };
    let words = cell.split_whitespace();
    2 * words.clone().filter(is_value).count() > words.count()
}

/// Whether a cell is words, a date or a rule, rather than a damaged number such as `1O` or `5 kg`.
fn is_name(cell: &str) -> bool {
    let Some(first) = cell.chars().find(|c| c.is_alphanumeric()) else {
        return cell.contains("--") || cell.contains("==");
    };
    let is_word =
        |letters: &str| letters.chars().count() > 3 || ["st", "nd", "rd", "th"].contains(&letters);
    let is_date = cell.split(['-', '/']).count() == 3 && !cell.contains(['.', ' ']);
    first.is_alphabetic() || cell.split(|c: char| !c.is_alphabetic()).any(is_word) || is_date
}
