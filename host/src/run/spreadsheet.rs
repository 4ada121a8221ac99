//! Reads a text file of numbers, as editors, spreadsheets, NumPy and `println!` save them.
//!
//! The numbers are taken row by row. A comma can part two numbers, mark thousands or be a decimal
//! point, so a file that does not show which is refused.

use super::number::Scalar;
use crate::typed::excerpt;

const BRACKETS: [char; 6] = ['[', ']', '(', ')', '{', '}'];

const MOST_HEADING_LINES: usize = 5;

#[derive(Default)]
pub struct Sheet {
    /// As they lie in device memory.
    pub bytes: Vec<u8>,
    /// The numbers in a row, if there are several rows and all are alike.
    pub width: Option<usize>,
    /// The last line before the numbers, if it has words alone.
    pub heading: Option<String>,
}

pub fn read(text: &str, scalar: Scalar) -> Result<Sheet, String> {
    let lines = (1..).zip(text.lines().map(without_comment));
    let mut lines = lines
        .filter(|(_, line)| !line.chars().all(is_punctuation))
        .peekable();
    let is_number = |word: &str| scalar.parse(word).or(Scalar::F64.parse(word)).is_ok();
    let has_number = |line: &str| line.split(is_punctuation).any(is_number);

    let mut sheet = Sheet::default();
    let mut names_columns = false;
    for _ in 0..MOST_HEADING_LINES {
        let Some((number, line)) = lines.next_if(|(_, line)| !has_number(line)) else {
            break;
        };
        sheet.heading = Some(excerpt(line));
        names_columns = line.contains(',');
        if line.trim_start_matches('"').starts_with([',', ';']) {
            return Err(format!(
                "line {number}: the first column has no heading, so it may only number the rows. \
                 Save the file without it"
            ));
        }
    }
    if !names_columns {
        check_commas(lines.clone(), scalar)?;
    }
    check_spaces(lines.clone())?;

    let (mut first_row, mut rows, mut is_even) = (None, 0, true);
    for (number, line) in lines {
        let at_line = |cause| format!("line {number}: {cause}");
        let mut width = 0;
        for_each_cell(line, &mut |cell| {
            let bits = scalar.parse(&with_decimal_point(cell)?)?;
            sheet.bytes.extend(&bits.to_le_bytes()[..scalar.bytes()]);
            width += 1;
            Ok(())
        })
        .map_err(at_line)?;
        is_even &= *first_row.get_or_insert(width) == width;
        rows += 1;
    }
    sheet.width = first_row.filter(|&width| is_even && rows > 1 && width > 1);
    if sheet.bytes.is_empty() {
        return Err("it holds no numbers".to_owned());
    }
    Ok(sheet)
}

fn without_comment(line: &str) -> &str {
    let code = line.split('#').next().unwrap_or(line);
    let code = code.split("//").next().unwrap_or(code).trim();
    // A spreadsheet's `#N/A` and `#DIV/0!` are missing values, and must not pass for comments.
    let is_error = |error| line.contains(error);
    match ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"] {
        errors if errors.into_iter().any(is_error) => line.trim(),
        _ if code.starts_with('%') => "",
        _ => code,
    }
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\'') || BRACKETS.contains(&c)
}

/// What parts the cells of this line. Within a cell, spaces part numbers too.
fn delimiter(line: &str) -> char {
    let is_code = line.contains(BRACKETS) || line.contains(", ") || line.contains(",\t");
    let in_use = |mark: &char| !is_code && line.contains(*mark);
    [';', '\t'].into_iter().find(in_use).unwrap_or(',')
}

fn for_each_cell(
    line: &str,
    take: &mut dyn FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    let delimiter = delimiter(line);
    let mut is_quoted = false;
    let ends_cell = |c| {
        is_quoted ^= c == '"';
        c == delimiter && !is_quoted
    };
    let line = line.trim_end_matches(|c| c != ')' && is_punctuation(c));
    for (column, cell) in (1..).zip(line.split(ends_cell)) {
        let bare = cell.trim().trim_matches('"');
        if bare.starts_with('(') && bare.ends_with(')') && !bare.contains(' ') {
            return Err(format!(
                "`{}` may be negative: write it with a minus sign, or without brackets",
                excerpt(bare)
            ));
        }
        let mut words = cell
            .split(|c| c != ',' && is_punctuation(c))
            .filter(|word| !word.is_empty())
            .peekable();
        // Several tabs in a row may only line columns up.
        if words.peek().is_none() && delimiter != '\t' && !cell.contains(')') {
            return Err(format!("column {column} is empty"));
        }
        words.try_for_each(&mut *take)?;
    }
    Ok(())
}

/// Mends a decimal comma in a cell that something else has delimited.
fn with_decimal_point(cell: &str) -> Result<String, String> {
    match cell.split_once(',') {
        Some((whole, rest)) if may_mark_thousands(whole, rest) || cell.contains('.') => {
            Err(unclear(cell))
        }
        _ => Ok(cell.replacen(',', ".", 1)),
    }
}

fn may_mark_thousands(before: &str, after: &str) -> bool {
    let digits = before.trim_start_matches('-');
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && after.bytes().take_while(u8::is_ascii_digit).count() == 3
}

/// Refuses commas that would be taken to part numbers, and may well be inside them.
fn check_commas<'a>(
    lines: impl Iterator<Item = (usize, &'a str)> + Clone,
    scalar: Scalar,
) -> Result<(), String> {
    let is_bare = |line: &str| {
        delimiter(line) == ','
            && !line.contains(BRACKETS)
            && !line.contains(", ")
            && !line.contains('"')
            && !line.ends_with(',')
    };
    let could_be_one_number = |word: &str| match word.split_once(',') {
        None => true,
        Some((before, after)) => {
            let is_decimal = scalar.is_float() && !word.contains('.') && !after.contains(',');
            let mut groups = after.split(',');
            is_decimal || groups.all(|group| may_mark_thousands(before, group))
        }
    };
    let words = lines.clone().flat_map(|(number, line)| {
        let is_bare = is_bare(line);
        (line.split_whitespace()).map(move |word| (number, word, is_bare))
    });
    let Some((number, word, _)) = words.clone().find(|(_, word, _)| word.contains(',')) else {
        return Ok(());
    };
    // A lone `100,200,300` is a list, and so is a table with as many commas in every row.
    let commas = |word: &str| word.matches(',').count();
    let is_list =
        commas(word) > 1 && (words.clone()).all(|(_, other, _)| commas(other) == commas(word));
    if !is_list
        && (words.into_iter()).all(|(_, word, is_bare)| is_bare && could_be_one_number(word))
    {
        return Err(format!("line {number}: {}", unclear(word)));
    }
    Ok(())
}

/// Refuses `1 234` where it would be read as two numbers, among cells that hold one.
fn check_spaces<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<(), String> {
    let (mut suspect, mut has_lone_number) = (None, false);
    for (number, line) in lines.filter(|(_, line)| !line.contains(BRACKETS)) {
        for cell in line
            .split(delimiter(line))
            .map(|cell| cell.trim_matches([' ', '"']))
        {
            match cell.split_once(char::is_whitespace) {
                None => has_lone_number |= !cell.is_empty(),
                Some((before, after)) if may_mark_thousands(before, after) => {
                    suspect.get_or_insert((number, cell));
                }
                Some(_) => return Ok(()),
            }
        }
    }
    match suspect.filter(|_| has_lone_number) {
        Some((number, cell)) => Err(format!(
            "line {number}: `{}` may be one number or several. Leave thousands unmarked, and part \
             all numbers in the same way",
            excerpt(cell)
        )),
        None => Ok(()),
    }
}

fn unclear(text: &str) -> String {
    format!(
        "the comma in `{}` can be read in more than one way. Write decimals with a point, leave \
         thousands unmarked, and put a space after a comma that parts two numbers",
        excerpt(text)
    )
}
