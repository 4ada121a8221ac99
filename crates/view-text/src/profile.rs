//! What each line of a kernel cost, as text.

use console::{style, truncate_str};
use lab::counter::active_lanes;
use lab::report::Report;
use sim_report::{Counters, LaunchReport, LineProfile, Location};
use util_text::format::wrap;
use util_text::table::Row;
use util_text::{format, table};

use crate::source::Embedded;

const QUOTE_WIDTH: usize = 36;
/// A line of plain arithmetic is listed if it has one in so many of the kernel's instructions.
const BUSY_LINE: u64 = 20;

const LEGEND: &str = "Counts are per warp. `lanes` is the average active, of 32. `global`, \
    `shared`, `constant` and `atomic` count requests, and what those cost follows each. \
    docs/profiling.md explains every column.";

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
            paragraphs.extend(sim_report::advice(kernel).map(|advice| wrap(&advice)));
        }
    }
    paragraphs.push(if paragraphs.is_empty() {
        "No kernel ran to its end, so there is no profile.".to_owned()
    } else {
        style(wrap(LEGEND)).dim().to_string()
    });
    paragraphs.join("\n\n")
}

fn lines(kernel: &LaunchReport, sources: Embedded) -> String {
    let total = &kernel.counters;
    let is_notable = |line: &&LineProfile| {
        line.counters.instructions * BUSY_LINE >= total.instructions
            || events(&line.counters).iter().any(|&(_, count)| count > 0)
    };
    let row = |name: String, counters: &Counters| {
        let mut row: Row = vec![
            ("line", name),
            ("instructions", count(counters.instructions)),
            ("lanes", active_lanes(counters)),
        ];
        // Blank cells keep the columns in one order, whichever line comes first.
        let cells = events(counters).into_iter().zip(events(total));
        for ((heading, here), _) in cells.filter(|(_, (_, anywhere))| *anywhere > 0) {
            row.push((heading, if here > 0 { count(here) } else { String::new() }));
        }
        row
    };
    let notable = kernel.lines.iter().filter(is_notable);
    let mut rows: Vec<Row> = notable
        .map(|line| row(quote(&line.location, sources), &line.counters))
        .collect();
    rows.push(row("all lines".to_owned(), total));
    table::render(&rows)
}

fn events(c: &Counters) -> [(&'static str, u64); 11] {
    [
        ("divergent", c.divergent_branches),
        ("global", c.global_load_requests + c.global_store_requests),
        ("sectors", c.global_load_sectors + c.global_store_sectors),
        ("excess", c.global_excess_sectors),
        ("shared", c.shared_load_requests + c.shared_store_requests),
        (
            "passes",
            c.shared_load_wavefronts + c.shared_store_wavefronts,
        ),
        ("conflicts", c.bank_conflicts),
        ("constant", c.constant_requests),
        ("addresses", c.constant_passes),
        ("atomic", c.atomic_requests),
        ("collisions", c.atomic_collisions),
    ]
}

/// The file's name, the line's number and the start of its code.
fn quote(location: &Location, sources: Embedded) -> String {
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
