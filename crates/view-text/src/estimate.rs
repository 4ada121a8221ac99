//! Estimates, as text.

use console::style;
use driver::Kind;
use lab::report::{Report, Run};
use lab::{Entry, Shape};
use sim_report::estimate::Estimate;
use util_text::format::{self, wrap};
use util_text::table::{self, Row};

use crate::profile::quote;
use crate::source::Embedded;

const MOST_LINES: usize = 3;

/// What goes beside a variant that was estimated unasked. A faulty one gets nothing.
pub fn cells(run: &Run) -> Row {
    let Some(estimate) = run.estimate().filter(|_| !run.has_failed()) else {
        return Row::new();
    };
    let second = match run.grown_estimate() {
        Some(grown) => ("at full size", time(&grown)),
        None => ("limit", estimate.limit.to_string()),
    };
    vec![("H100 estimate", time(&estimate)), second]
}

/// What goes under those [`cells`], for a lesson that ran at this `shape`.
pub fn label(lesson: &Entry, shape: Shape, report: &Report) -> Option<String> {
    let run = report.runs.iter().find(|run| !cells(run).is_empty())?;
    let full = lesson.size.default_on(Kind::Gpu);
    let (size, is_small) = (lesson.size.option(full), shape.area() < full.area());
    let command = match is_small && lesson.may_be_sampled {
        true => format!("--size {size} --estimate h100"),
        false => "--estimate h100".to_owned(),
    };
    let advice = if run.grown_estimate().is_some() {
        format!("Compare variants at full size, which is {size}. For details")
    } else if is_small && lesson.may_be_sampled {
        "This size is too small for the card, which can hide or reverse a gain. To compare variants"
            .to_owned()
    } else if is_small {
        "This size is too small for the card, which can hide or reverse a gain. For details"
            .to_owned()
    } else {
        "For details".to_owned()
    };
    let error = run.estimate()?.error();
    let text = format!("Estimates are not measurements. {error}. {advice}, add: {command}");
    Some(style(wrap(&text)).dim().to_string())
}

fn time(estimate: &Estimate) -> String {
    format!("{} ms", format::measurement(estimate.ms))
}

/// A row for each run, and then the lines that cost it most.
pub fn section(report: &Report, sources: Embedded) -> Option<String> {
    let estimated = (report.runs.iter()).filter_map(|run| Some((run.label(), run.estimate()?)));
    let estimated = Vec::from_iter(estimated);
    let (_, least_sure) = (estimated.iter())
        .min_by_key(|(_, it)| (!it.has_unrun_blocks, it.resources.is_assembled))?;

    let rows = Vec::from_iter(estimated.iter().map(|(label, it)| row(label, it)));
    let width = estimated.iter().map(|(label, _)| label.len()).max()?;
    let lines =
        Vec::from_iter((estimated.iter()).flat_map(|(label, it)| lines(label, width, it, sources)));
    let mut paragraphs = vec![table::render(&rows)];
    paragraphs.extend((!lines.is_empty()).then(|| table::render(&lines)));
    paragraphs.push(style(wrap(&least_sure.caveat())).dim().to_string());
    Some(paragraphs.join("\n\n"))
}

fn row(label: &str, estimate: &Estimate) -> Row {
    let mut row = vec![
        ("run", label.to_owned()),
        ("estimate", time(estimate)),
        ("limit", estimate.limit.to_string()),
        ("registers", estimate.registers.to_string()),
        ("blocks per SM", estimate.blocks_per_sm.to_string()),
        ("occupancy", format!("{}%", estimate.occupancy_percent())),
    ];
    if let local @ 1.. = estimate.resources.local_bytes {
        row.push(("local", format::bytes(local as usize)));
    }
    if let spilled @ 1.. = estimate.resources.spill_bytes {
        row.push(("spilled", format::bytes(spilled as usize)));
    }
    row
}

fn lines(label: &str, width: usize, estimate: &Estimate, sources: Embedded) -> Vec<Row> {
    let costliest = estimate.lines.iter().take(MOST_LINES).enumerate();
    let row = costliest.map(|(rank, line)| {
        let run = if rank == 0 { label } else { "" };
        let place = format!("{run:<width$}  {}", quote(&line.location, sources));
        vec![
            ("costliest lines", place),
            ("of the limit", format!("{:.0}%", 100.0 * line.share)),
        ]
    });
    row.collect()
}
