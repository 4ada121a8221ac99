//! Lines up rows of named cells. A column exists if any row has a cell for it.

use console::{Alignment, measure_text_width, pad_str, style};

/// Each cell's heading and text.
pub type Row = Vec<(&'static str, String)>;

/// The first column is aligned left, and the others, being numbers, right.
pub fn render(rows: &[Row]) -> String {
    let headings = headings(rows);
    let cell = |row: &Row, heading| {
        row.iter()
            .find(|(name, _)| *name == heading)
            .map(|(_, text)| text.clone())
    };
    let mut lines: Vec<Vec<String>> = vec![
        headings
            .iter()
            .map(|heading| style(heading).bold().to_string())
            .collect(),
    ];
    lines.extend(rows.iter().map(|row| {
        headings
            .iter()
            .map(|&heading| cell(row, heading).unwrap_or_default())
            .collect()
    }));

    let width = |column: usize| {
        lines
            .iter()
            .map(|line| measure_text_width(&line[column]))
            .max()
            .unwrap_or(0)
    };
    let padded = |(column, text): (usize, &String)| {
        let alignment = if column == 0 {
            Alignment::Left
        } else {
            Alignment::Right
        };
        pad_str(text, width(column), alignment, None).into_owned()
    };
    let line = |cells: &Vec<String>| {
        let cells: Vec<String> = cells.iter().enumerate().map(padded).collect();
        format!("  {}", cells.join("   ").trim_end())
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Every heading once. One that a later row introduces goes after its left-hand neighbour there.
fn headings(rows: &[Row]) -> Vec<&'static str> {
    let mut headings = Vec::new();
    for row in rows {
        let mut next = 0;
        for (heading, _) in row {
            let known = headings.iter().position(|known| known == heading);
            if known.is_none() {
                headings.insert(next, *heading);
            }
            next = known.unwrap_or(next) + 1;
        }
    }
    headings
}

/// Names on the left, and text lined up on the right.
pub fn pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)> + Clone) -> String {
    let width = pairs
        .clone()
        .map(|(name, _)| name.chars().count())
        .max()
        .unwrap_or(0);
    pairs
        .map(|(name, text)| format!("  {name:width$}   {text}"))
        .collect::<Vec<_>>()
        .join("\n")
}
