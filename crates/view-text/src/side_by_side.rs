//! A small failing case as a table for the terminal.

use console::{Alignment, measure_text_width, pad_str, style};
use sim_report::side_by_side::SideBySide;

pub fn table(case: &SideBySide) -> String {
    let excerpt = case.excerpt();
    let width = |column: usize| {
        let cells = excerpt.rows.iter().map(|row| &row.cells[column]);
        let widths = (cells.chain([&excerpt.headings[column]])).map(|it| measure_text_width(it));
        widths.max().unwrap_or(0)
    };
    let line = |cells: &[String]| {
        let padded = (cells.iter().enumerate())
            .map(|(column, cell)| pad_str(cell, width(column), Alignment::Right, None));
        format!("  {}", Vec::from_iter(padded).join("   "))
    };
    let mut lines = vec![
        format!("{}:", excerpt.caption),
        style(line(&excerpt.headings)).bold().to_string(),
    ];
    lines.extend(excerpt.rows.iter().map(|row| match row.is_wrong {
        true => style(line(&row.cells) + "   ← wrong").red().to_string(),
        false => line(&row.cells),
    }));
    lines.extend(excerpt.other_inputs.iter().map(|it| format!("  {it}")));
    lines.join("\n")
}
