//! Splits a table into cells, with one delimiter for the whole file.

use csv::{Reader, ReaderBuilder, StringRecord};
use util_text::typed::excerpt;

use super::lines::{Line, Lines};
use super::marks;
use super::rows::Row;

/// Semicolons and tabs come first, since a comma between them is part of a number.
pub fn delimiter<'a>(body: impl Lines<'a>) -> u8 {
    let filled = body.filter(|line| !line.is_blank());
    let has =
        |mark: &str| (filled.clone()).any(|line| unquoted(line).any(|text| text.contains(mark)));
    let order = [
        (";", b';'),
        (", ", b','),
        (",\t", b','),
        ("\t", b'\t'),
        (",", b','),
    ];
    let found = order.into_iter().find(|(mark, _)| has(mark));
    match found {
        Some((_, delimiter)) => delimiter,
        None if filled.clone().any(|line| line.text.contains(';')) => b';',
        None => b' ',
    }
}

pub fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// Hands each number to `take`, and gives the shape of each row.
pub fn read<'a>(
    body: impl Lines<'a>,
    delimiter: u8,
    take: &mut impl FnMut(Line<'a>, &str) -> Result<(), String>,
) -> Result<Vec<Row>, String> {
    let last = body.clone().filter(|line| !line.is_unused()).last();
    let mut filled = body.clone().filter(|line| !line.is_blank());
    let is_indented = filled.all(|line| line.text.starts_with('\t'));
    let has_cells = |line: &Line| delimiter == b'\t' && !is_indented && line.text.contains('\t');
    let lines = body
        .take_while(|line| last.is_some_and(|last| line.number <= last.number))
        .filter(|line| !line.is_blank() || has_cells(line));
    let mut text = String::new();
    for line in lines.clone() {
        // Otherwise the cell would run on into the next line.
        if line.text.matches('"').count() % 2 == 1 {
            return Err(line.refusal("a quotation mark is not closed"));
        }
        text.extend([&line.text[usize::from(is_indented)..], "\n"]);
    }

    let (mut reader, mut record) = (reader(&text, delimiter), StringRecord::new());
    let mut read_row = |line: Line<'a>| {
        (reader.read_record(&mut record)).map_err(|error| error.to_string())?;
        take_row(line, &record, delimiter, take)
    };
    lines
        .map(|line| read_row(line).map_err(|cause| line.refusal(cause)))
        .collect()
}

fn take_row<'a>(
    line: Line<'a>,
    record: &StringRecord,
    delimiter: u8,
    take: &mut impl FnMut(Line<'a>, &str) -> Result<(), String>,
) -> Result<Row, String> {
    let mut row = Row::on(line);
    for (column, cell) in (1..).zip(record) {
        let cell = cell.trim();
        if cell.is_empty() {
            let has_empty_quotes = line.text.contains("\"\"");
            let is_last = column == record.len() && row.numbers > 0;
            if has_empty_quotes || !(delimiter == b' ' || is_last) {
                return Err(format!("column {column} is empty"));
            }
            row.ends_open = delimiter != b' ';
        }
        let is_quoted = || line.text.contains(&format!("\"{cell}\""));
        let is_alone = || record.len() == 1 && !is_quoted();
        if cell.contains(char::is_whitespace)
            && (marks::may_be_grouped(cell, char::is_whitespace)
                || delimiter == b',' && !is_alone())
        {
            return Err(format!(
                "`{}` may be one number or several. Write decimals with a point, leave thousands \
                 unmarked, and part all numbers in the same way",
                excerpt(cell)
            ));
        }
        for word in cell.split_whitespace() {
            marks::check_brackets(word)?;
            take(line, word.trim_matches(['"', '\'']))?;
            row.numbers += 1;
        }
    }
    Ok(row)
}

/// The parts of a line that are outside quotes. A mark at either end parts nothing.
fn unquoted(line: Line<'_>) -> impl Iterator<Item = &str> {
    line.text.trim().trim_end_matches(';').split('"').step_by(2)
}
