//! Commas, points, spaces and brackets that can be read in two ways. `1,500` is one and a half in
//! Berlin, fifteen hundred in London, and two numbers in a CSV file.

use std::borrow::Cow;

use util_text::typed::excerpt;

use super::lines::{Line, Lines};
use crate::number::Scalar;

/// What a file's numbers have shown about its commas and its points.
#[derive(Default)]
pub struct Marks {
    comma: Mark,
    point: Mark,
}

#[derive(Default)]
struct Mark {
    /// Whether it has stood where it cannot mark thousands.
    is_decimal: bool,
    /// The refusal for the first number in which it could.
    doubt: Option<String>,
}

impl Marks {
    /// `word` with its decimal comma mended. Only [`check`](Self::check) can say if that was right.
    pub fn with_decimal_point<'a>(
        &mut self,
        line: Line,
        word: &'a str,
    ) -> Result<Cow<'a, str>, String> {
        let (mark, sign) = match (word.matches(',').count(), word.matches('.').count()) {
            (0, 1) => (&mut self.point, '.'),
            (0, _) => return Ok(word.into()),
            (1, 0) => (&mut self.comma, ','),
            _ => return Err(unclear(word, ',')),
        };
        if may_be_grouped(word, |c| c == sign) {
            (mark.doubt).get_or_insert_with(|| line.refusal(unclear(word, sign)));
        } else {
            mark.is_decimal = true;
        }
        Ok(match sign {
            ',' => word.replace(',', ".").into(),
            _ => word.into(),
        })
    }

    /// Refuses a mark that may part thousands, unless the rest of the file settles it.
    pub fn check(self, delimiter: u8) -> Result<(), String> {
        let Self { comma, point } = self;
        let has_comma = comma.is_decimal || comma.doubt.is_some();
        let is_comma_decimal = comma.is_decimal && !point.is_decimal;
        // Semicolons are the custom where a point marks thousands.
        let is_point_decimal = !has_comma && (point.is_decimal || delimiter != b';');
        let doubts = [
            comma.doubt.filter(|_| !is_comma_decimal),
            point.doubt.filter(|_| !is_point_decimal),
        ];
        doubts.into_iter().flatten().next().map_or(Ok(()), Err)
    }
}

/// Whether `text` could be one number, with its thousands parted by a mark.
pub fn may_be_grouped(text: &str, is_mark: impl Fn(char) -> bool + Copy) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let digits = text.trim_start_matches(['-', '−', '–', '+']);
    let mut decimal_marks = ['.', ','].into_iter().filter(|&c| !is_mark(c));
    let (whole, fraction) =
        (decimal_marks.find_map(|c| digits.split_once(c))).unwrap_or((digits, ""));
    let Some((first, rest)) = whole.split_once(is_mark) else {
        return false;
    };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && is_digits(first)
        && is_digits(fraction)
        && (rest.split(is_mark)).all(|group| group.len() == 3 && is_digits(group))
}

/// The first of `rows` with a comma, if each of them could as well be a single number.
pub fn unclear_commas<'a>(
    mut rows: impl Iterator<Item = &'a str> + Clone,
    scalar: Scalar,
) -> Option<&'a str> {
    let may_be_one = |row: &str| match row.split_once(',') {
        None => true,
        Some((whole, fraction)) => {
            let has_decimal_comma = scalar.is_float()
                && !row.contains(char::is_whitespace)
                && !fraction.is_empty()
                && format!("{whole}.{fraction}").parse::<f64>().is_ok();
            has_decimal_comma
                || may_be_grouped(row, |c| c == ',')
                || may_be_grouped(row, |c| c == '.')
        }
    };
    // `100,200,300` is a list, and so is a table with such rows alone.
    let is_list = |row: &str| {
        let is_hundreds = |cell: &str| cell.len() == 3 && !cell.starts_with('0');
        row.split(',').count() > 2 && row.split(',').all(is_hundreds)
    };
    let is_unclear = rows.clone().all(may_be_one) && !rows.clone().all(is_list);
    is_unclear.then(|| rows.find(|row| row.contains(',')))?
}

/// Refuses commas that would be taken to part cells, and may well be inside numbers.
pub fn check_commas<'a>(body: impl Lines<'a>, scalar: Scalar) -> Result<(), String> {
    let mut filled = body.filter(|line| !line.is_unused());
    let rows = filled.clone().map(|line| line.text.trim());
    let found =
        unclear_commas(rows, scalar).and_then(|row| filled.find(|line| line.text.trim() == row));
    found.map_or(Ok(()), |line| {
        Err(line.refusal(unclear(line.text.trim(), ',')))
    })
}

/// Refuses a comma between digits, on a line where semicolons part numbers too.
pub fn check_spaced_commas(line: Line) -> Result<(), String> {
    let mut words = line.text.split(|c: char| c == ';' || c.is_whitespace());
    match words.find(|word| word.trim_matches(',').contains(',')) {
        Some(word) if line.text.contains(';') => Err(line.refusal(unclear(word, ','))),
        _ => Ok(()),
    }
}

/// Refuses `1 234` in a file whose every line could be one number, unless it is a plain table.
pub fn check_spaces<'a>(body: impl Lines<'a>) -> Result<(), String> {
    let mut filled = body.filter(|line| !line.is_blank());
    let words = |line: Line<'a>| line.text.split_whitespace();
    let is_grouped = |line: &Line| may_be_grouped(line.text.trim(), char::is_whitespace);
    let is_column = (filled.clone()).all(|line| words(line).count() == 1 || is_grouped(&line));
    let Some(first) = filled.clone().find(is_grouped).filter(|_| is_column) else {
        return Ok(());
    };
    let width = words(first).count();
    let is_row =
        |line| words(line).count() == width && !words(line).any(|word| word.starts_with('0'));
    if filled.all(is_row) {
        return Ok(());
    }
    Err(first.refusal(format!(
        "`{}` may be one number or several. Leave thousands unmarked, and part all numbers in the \
         same way",
        excerpt(first.text.trim())
    )))
}

/// Refuses an accountant's negative number.
pub fn check_brackets(word: &str) -> Result<(), String> {
    let inner = word
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    match inner.filter(|inner| !inner.is_empty() && !inner.contains(char::is_whitespace)) {
        Some(_) => Err(format!(
            "`{}` may be negative: write it with a minus sign, or without brackets",
            excerpt(word)
        )),
        None => Ok(()),
    }
}

fn unclear(text: &str, mark: char) -> String {
    format!(
        "the {} in `{}` can be read in more than one way. Write decimals with a point, leave \
         thousands unmarked, and part numbers with a comma and a space",
        if mark == ',' { "comma" } else { "point" },
        excerpt(text)
    )
}
