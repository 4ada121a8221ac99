//! Reads numbers as a program prints them: in brackets, with lines broken anywhere.

use super::lines::{Line, Lines};
use super::marks;
use super::rows::Row;

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

pub fn is_list<'a>(mut body: impl Lines<'a>) -> bool {
    body.any(|Line { text, .. }| {
        let is_matlab = text.contains(';') && text.contains(", ");
        text.contains(['[', '{']) || text.trim_start().starts_with('(') || is_matlab
    })
}

/// Hands each number to `take`, and gives the shape of each line that has any.
pub fn read<'a>(
    body: impl Lines<'a>,
    take: &mut impl FnMut(Line<'a>, &str) -> Result<(), String>,
) -> Result<Vec<Row>, String> {
    let mut rows = Vec::new();
    // Whether an item has come since the last comma.
    let mut is_filled = false;
    for line in body {
        let mut row = Row::on(line);
        let mut read_item = |(column, item): (usize, &str)| {
            marks::check_brackets(item.trim_end_matches([',', ';']).trim())?;
            let words = item.split(is_punctuation).filter(|word| !word.is_empty());
            for word in words {
                take(line, word)?;
                row.numbers += 1;
                is_filled = true;
            }
            is_filled |= item.contains(CLOSING);
            let is_ended = item.ends_with([',', ';']);
            if is_ended && !is_filled || item.contains("\"\"") || item.contains("''") {
                return Err(format!("column {column} is empty"));
            }
            is_filled &= !is_ended;
            Ok(())
        };
        let mut items = (1..).zip(line.text.split_inclusive([',', ';']));
        (items.try_for_each(&mut read_item)).map_err(|cause| line.refusal(cause))?;
        // Without brackets round it, `1,5` could be a decimal.
        if !line.text.contains(OPENING) && !line.text.contains(CLOSING) {
            marks::check_spaced_commas(line)?;
        }
        rows.extend((row.numbers > 0).then_some(row));
    }
    Ok(rows)
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || ",;\"'".contains(c) || OPENING.contains(&c) || CLOSING.contains(&c)
}
