//! What each line of a kernel cost, as text.

use console::{style, truncate_str};
use lab::report::Report;
use sim_report::cost::{EXPLANATION, ranked};
use sim_report::{Counters, LaunchReport, Location, Spills};
use util_text::format::wrap;
use util_text::table::Row;
use util_text::{format, table};

use crate::source::Embedded;

const QUOTE_WIDTH: usize = 36;

/// A table for each kernel of each run, with advice where there is some.
pub fn tables(report: &Report, sources: Embedded) -> String {
    let mut paragraphs = Vec::new();
    for run in &report.runs {
        for kernel in run.kernels.iter().filter(|kernel| !kernel.lines.is_empty()) {
            let title = style(run.label()).bold();
            paragraphs.push(format!(
                "{title}: {}\n{}",
                kernel.kernel,
                lines(kernel, sources)
            ));
            let spills = kernel.spills.as_ref().and_then(Spills::sentence);
            paragraphs.extend(spills.map(|text| wrap(&text)));
            paragraphs.extend(sim_report::advice(kernel).map(|advice| wrap(&advice)));
        }
    }
    paragraphs.push(if paragraphs.is_empty() {
        "No kernel ran to its end, so there is no profile.".to_owned()
    } else {
        let mut legend = format!(
            "{EXPLANATION} docs/profiling.md, in Warplab's repository, explains every column."
        );
        let mut kernels = report.runs.iter().flat_map(|run| &run.kernels);
        if kernels.any(|it| !it.lines.is_empty() && it.spills.is_none()) {
            legend = format!("{legend} {}", Spills::UNKNOWN);
        }
        style(wrap(&legend)).dim().to_string()
    });
    paragraphs.join("\n\n")
}

fn lines(kernel: &LaunchReport, sources: Embedded) -> String {
    let total = &kernel.counters;
    let row = |name: String, counters: &Counters, spills: u64| {
        let mut row: Row = vec![
            ("line", name),
            ("instructions", count(counters.instructions)),
            ("lanes", counters.lanes()),
        ];
        // Blank cells keep the columns in one order, whichever line comes first.
        for figure in counters.figures(total) {
            let text = (figure.count > 0).then(|| count(figure.count));
            row.push((figure.heading, text.unwrap_or_default()));
        }
        if kernel.all_spills() > 0 {
            let text = (spills > 0).then(|| count(spills));
            row.push(("spills", text.unwrap_or_default()));
        }
        row
    };
    let mut rows: Vec<Row> = ranked(kernel)
        .into_iter()
        .map(|line| {
            let spills = kernel.spills_at(&line.location);
            row(quote(&line.location, sources), &line.counters, spills)
        })
        .collect();
    rows.push(row("all lines".to_owned(), total, kernel.all_spills()));
    table::render(&rows)
}

/// The file's name, the line's number and the start of its code.
pub(crate) fn quote(location: &Location, sources: Embedded) -> String {
    let Some(file) = &location.file else {
        return location.to_string();
    };
    let text = sources.lookup(file).unwrap_or_default();
    let index = (location.line as usize).checked_sub(1);
    let code = index.and_then(|index| text.lines().nth(index));
    format!(
        "{}:{:<3} {}",
        short_name(file),
        location.line,
        style(truncate_str(code.unwrap_or("").trim(), QUOTE_WIDTH, "…")).dim()
    )
}

/// A lesson's file by its place among the kernels, and any other by its name alone.
fn short_name(file: &str) -> &str {
    file.strip_prefix("kernels/src/")
        .or(file.rsplit(std::path::is_separator).next())
        .unwrap_or(file)
}

fn count(count: u64) -> String {
    format::count(count as usize)
}
