//! Estimates, as text.

use console::style;
use lab::report::Report;
use sim_report::estimate::Estimate;
use util_text::format::{self, wrap};
use util_text::table::{self, Row};

use crate::profile::quote;
use crate::source::Embedded;

const MOST_LINES: usize = 3;

/// A row for each run, and then the lines that cost it most.
pub fn section(report: &Report, sources: Embedded) -> Option<String> {
    let estimated = (report.runs.iter()).filter_map(|run| Some((run.label(), run.estimate()?)));
    let estimated = Vec::from_iter(estimated);
    let (_, least_sure) = (estimated.iter()).min_by_key(|(_, it)| it.resources.is_assembled)?;

    let rows = Vec::from_iter(estimated.iter().map(|(label, it)| row(label, it)));
    let lines =
        Vec::from_iter((estimated.iter()).flat_map(|(label, it)| lines(label, it, sources)));
    let mut paragraphs = vec![table::render(&rows)];
    paragraphs.extend((!lines.is_empty()).then(|| table::render(&lines)));
    paragraphs.push(style(wrap(&least_sure.caveat())).dim().to_string());
    Some(paragraphs.join("\n\n"))
}

fn row(label: &str, estimate: &Estimate) -> Row {
    let mut row = vec![
        ("run", label.to_owned()),
        (
            "estimate",
            format!("{} ms", format::measurement(estimate.ms)),
        ),
        ("limit", estimate.limit.to_string()),
        ("registers", estimate.registers.to_string()),
        ("blocks per SM", estimate.blocks_per_sm.to_string()),
        ("occupancy", format!("{:.0}%", 100.0 * estimate.occupancy)),
    ];
    if let spilled @ 1.. = estimate.resources.spill_bytes {
        row.push(("spilled", format::bytes(spilled as usize)));
    }
    row
}

fn lines(label: &str, estimate: &Estimate, sources: Embedded) -> Vec<Row> {
    let costliest = estimate.lines.iter().take(MOST_LINES).enumerate();
    let row = costliest.map(|(rank, line)| {
        let run = if rank == 0 { label } else { "" };
        let place = format!("{run:<16} {}", quote(&line.location, sources));
        vec![
            ("costliest lines", place),
            ("of the limit", format!("{:.0}%", 100.0 * line.share)),
        ]
    });
    row.collect()
}
