//! The entries of a Matrix Market file, in the file's order.

use std::str::FromStr;

use util_text::format;

use super::header::{self, Header, Layout, Symmetry, Wanted};
use crate::line::{lines, quoted};

/// Its row and column count from 0.
#[derive(Clone, Copy)]
pub struct Entry {
    pub row: u32,
    pub column: u32,
    pub value: f32,
    pub line: u32,
    /// Whether the file only implies it, by symmetry.
    pub is_mirrored: bool,
}

pub fn parse(text: &str, wanted: Wanted) -> Result<(Header, Vec<Entry>), String> {
    let mut lines = lines(text);
    let first = lines.next().ok_or("it is blank")?;
    let banner = header::banner(first, wanted).map_err(|cause| first.refusal(&cause))?;
    let (layout, symmetry) = (banner.layout, banner.symmetry);
    let mut lines = lines.filter(|line| !line.is_comment());
    let sizes = (lines.next()).ok_or_else(|| first.refusal("no sizes follow the banner"))?;
    let header = header::sizes(sizes.text, banner).map_err(|cause| {
        sizes.refusal(&format!(
            "{cause}. The sizes are taken from {}, the first line that is not a comment",
            quoted(sizes.text)
        ))
    })?;
    let declared = format::count(header.entries);

    // The header may be wrong, so nothing is reserved on its word.
    let (mut entries, mut count) = (Vec::new(), 0);
    let mut place = (top_of_column(symmetry, 0), 0);
    for line in lines {
        if count == header.entries {
            let cause = format!("line {} declares only {declared} entries", sizes.number);
            return Err(line.refusal(&cause));
        }
        count += 1;
        let (row, column, value) =
            fields(line.text, &header, place, wanted).map_err(|cause| line.refusal(&cause))?;
        if layout == Layout::Array {
            place = match row as usize + 1 < header.rows {
                true => (row + 1, column),
                false => (top_of_column(symmetry, column + 1), column + 1),
            };
            if value == 0.0 {
                continue;
            }
        }
        let entry = Entry {
            row,
            column,
            value,
            line: line.number as u32,
            is_mirrored: false,
        };
        entries.push(entry);
        if symmetry != Symmetry::General && row != column {
            entries.push(mirror_image(entry, symmetry));
        }
    }
    if count < header.entries {
        let count = format::count(count);
        let cause = format!("it declares {declared} entries, but the file ends after {count}");
        return Err(sizes.refusal(&cause));
    }
    Ok((header, entries))
}

/// The first row that an array stores of a column.
fn top_of_column(symmetry: Symmetry, column: u32) -> u32 {
    match symmetry {
        Symmetry::General => 0,
        Symmetry::Symmetric => column,
        Symmetry::Skew => column + 1,
    }
}

fn mirror_image(entry: Entry, symmetry: Symmetry) -> Entry {
    Entry {
        row: entry.column,
        column: entry.row,
        value: match symmetry {
            Symmetry::Skew => -entry.value,
            _ => entry.value,
        },
        is_mirrored: true,
        ..entry
    }
}

/// A line's row, column and value. An array's line is at `place`.
fn fields(
    text: &str,
    header: &Header,
    place: (u32, u32),
    wanted: Wanted,
) -> Result<(u32, u32, f32), String> {
    let banner = header.banner;
    let misshapen = || {
        let expected = match (banner.layout, banner.is_complex) {
            (Layout::Coordinate, false) => "a row, a column and a value",
            (Layout::Coordinate, true) => "a row, a column and a value's two parts",
            (Layout::Pattern, _) => "a row and a column",
            (Layout::Array, false) => "one value",
            (Layout::Array, true) => "a value's two parts",
        };
        format!("expected {expected}, not {}", quoted(text))
    };
    let mut fields = text.split_ascii_whitespace();
    let mut next = || fields.next().ok_or_else(misshapen);
    let (row, column) = match banner.layout {
        Layout::Array => place,
        _ => (
            index(next()?, "row", header.rows)?,
            index(next()?, "column", header.columns)?,
        ),
    };
    let value = match (banner.layout, wanted) {
        (Layout::Pattern, _) => 1.0,
        (_, Wanted::Values) => real(next()?)?,
        (_, Wanted::Places) if banner.is_complex => presence(next()?)?.max(presence(next()?)?),
        (_, Wanted::Places) => presence(next()?)?,
    };
    if fields.next().is_some() {
        return Err(misshapen());
    }
    if banner.symmetry == Symmetry::Skew && row == column && value != 0.0 {
        return Err("a skew-symmetric matrix has only zeros on its diagonal".to_owned());
    }
    Ok((row, column, value))
}

fn index(field: &str, what: &str, count: usize) -> Result<u32, String> {
    match field.parse::<usize>() {
        Ok(index) if (1..=count).contains(&index) => Ok(index as u32 - 1),
        _ => Err(format!(
            "the {what} is {}, and must be from 1 to {count}",
            quoted(field)
        )),
    }
}

fn real(field: &str) -> Result<f32, String> {
    match number::<f32>(field)? {
        value if value.is_finite() => Ok(value),
        value if value.is_nan() => Err(not_a_number(field)),
        _ => Err(format!(
            "{} is beyond the range of an f32, about ±3.4e38",
            quoted(field)
        )),
    }
}

/// 0 for a zero, and 1 for any other number.
fn presence(field: &str) -> Result<f32, String> {
    Ok(f32::from(number::<f64>(field)? != 0.0))
}

fn number<T: FromStr>(field: &str) -> Result<T, String> {
    let value = field.parse().ok();
    (value.or_else(|| from_fortran(field)?.parse().ok())).ok_or_else(|| not_a_number(field))
}

fn not_a_number(field: &str) -> String {
    format!("{} is not a number", quoted(field))
}

/// Fortran writes `1.5D-03`, and leaves the letter out to make room for a third digit: `1.5-103`.
fn from_fortran(field: &str) -> Option<String> {
    let (digits, exponent) = match field.bytes().rposition(|it| matches!(it, b'D' | b'd')) {
        Some(letter) => (&field[..letter], &field[letter + 1..]),
        None => field
            .split_at_checked(field.len().checked_sub(4)?)
            .filter(|(_, exponent)| matches!(exponent.as_bytes(), [b'+' | b'-', ..]))?,
    };
    Some(format!("{digits}e{exponent}"))
}
