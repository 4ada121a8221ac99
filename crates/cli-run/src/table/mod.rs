//! Reads a text file of numbers, as editors, spreadsheets, NumPy and `println!` save them.
//!
//! The numbers are taken row by row. Whatever has two readings, or would move later numbers out of
//! their places, is refused with its line.

mod cells;
mod heading;
mod lines;
mod list;
mod marks;
mod rows;

pub use marks::unclear_commas;

use super::element::Element;
use super::number::Scalar;
use lines::{Line, lines};
use marks::Marks;
use util_text::typed::excerpt;

pub struct Table {
    /// As they lie in device memory.
    pub bytes: Vec<u8>,
    pub numbers: usize,
    /// The numbers in a row, if there are several rows and all are alike.
    pub width: Option<usize>,
    /// The last line that was skipped before the numbers.
    pub heading: Option<String>,
}

/// `is_spreadsheet` says that a blank line may be a row, whose only cell is empty.
pub fn read(text: &str, element: &Element, is_spreadsheet: bool) -> Result<Table, String> {
    let mut body = lines(text);
    let heading = heading::skip(&mut body)?;

    let (mut bytes, mut numbers, mut marks) = (Vec::new(), 0, Marks::default());
    let mut take = |line: Line, word: &str| {
        let bits = (element.place(numbers).1).parse(&marks.with_decimal_point(line, word)?)?;
        element.store(&mut bytes, numbers, bits);
        numbers += 1;
        Ok(())
    };
    let (rows, delimiter) = if list::is_list(body.clone()) {
        (list::read(body.clone(), &mut take)?, b',')
    } else {
        let delimiter = cells::delimiter(body.clone());
        let names = heading.and_then(|heading| heading::columns(heading, delimiter));
        // In a title, a space follows the comma.
        let names_columns =
            names.is_some() && heading.is_some_and(|line| !line.text.contains(", "));
        if delimiter == b',' && !names_columns {
            marks::check_commas(body.clone(), element.only_scalar().unwrap_or(Scalar::F64))?;
        }
        let rows = cells::read(body.clone(), delimiter, &mut take)?;
        rows::check(&rows, names)?;
        if delimiter == b' ' {
            marks::check_spaces(body.clone())?;
            rows::check_gaps(body.clone())?;
        }
        if is_spreadsheet && rows.iter().all(|row| row.numbers == 1) {
            rows::check_blank_lines(body)?;
        }
        (rows, delimiter)
    };
    marks.check(delimiter)?;

    let first = rows.first().filter(|_| !bytes.is_empty());
    let first = first.ok_or("it holds no numbers")?.numbers;
    let is_even = rows.iter().all(|row| row.numbers == first);
    Ok(Table {
        bytes,
        numbers,
        width: (is_even && rows.len() > 1 && first > 1).then_some(first as usize),
        heading: heading.map(|line| excerpt(line.text.trim())),
    })
}

#[cfg(test)]
mod tests;
