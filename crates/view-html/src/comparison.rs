//! The variants side by side, with their headline counters.

use maud::{Markup, html};
use sim_report::Counters;

use crate::Run;
use crate::choice::Choice;
use crate::cost::{MEASURES, bar, grouped, rounded};

struct Column {
    heading: &'static str,
    /// One for each run.
    cells: Vec<Option<Cell>>,
}

struct Cell {
    figure: f64,
    text: String,
    wasteful: bool,
}

pub fn table(runs: &[Run], choice: &Choice) -> Markup {
    let columns = columns(runs);
    html! {
        div.card.comparison { table {
            thead { tr {
                th { "variant" }
                @for column in &columns { th { (column.heading) } }
            } }
            tbody {
                @for (index, run) in runs.iter().enumerate() {
                    tr {
                        th { label { (choice.button(index)) (run.label) (finding_count(run)) } }
                        @for column in &columns { td { (column.cell(index)) } }
                    }
                }
            }
        } }
    }
}

fn finding_count(run: &Run) -> Markup {
    let count: usize = run.kernels.iter().map(|kernel| kernel.findings.len()).sum();
    html! { @if count > 0 { span.badge.fault { (count) " finding" @if count > 1 { "s" } } } }
}

/// Only the columns in which some run has a figure above zero.
fn columns(runs: &[Run]) -> Vec<Column> {
    let totals: Vec<Counters> = runs
        .iter()
        .map(|run| run.kernels.iter().map(|kernel| kernel.counters).sum())
        .collect();
    let column = |heading, cell: &dyn Fn(&Counters) -> Option<Cell>| Column {
        heading,
        cells: totals.iter().map(cell).collect(),
    };
    let mut columns = Vec::new();
    for measure in &MEASURES {
        columns.push(column(measure.heading, &|total| {
            let figure = measure.of(total)?;
            let wasteful = (measure.waste)(total) > 0;
            Some(Cell {
                figure,
                text: rounded(figure),
                wasteful,
            })
        }));
    }
    columns.push(column("active lanes of 32", &|total| {
        (total.instructions > 0).then(|| {
            let figure = total.active_lanes as f64 / total.instructions as f64;
            Cell {
                figure,
                text: rounded(figure),
                wasteful: false,
            }
        })
    }));
    columns.push(column("warp instructions", &|total| {
        (total.instructions > 0).then(|| Cell {
            figure: total.instructions as f64,
            text: grouped(total.instructions),
            wasteful: false,
        })
    }));
    columns.retain(|column| column.cells.iter().flatten().any(|cell| cell.figure > 0.0));
    columns
}

impl Column {
    fn cell(&self, run: usize) -> Markup {
        let figures = self.cells.iter().flatten().map(|cell| cell.figure);
        let greatest = figures.fold(0.0, f64::max);
        html! {
            @if let Some(cell) = &self.cells[run] {
                div.bar.wasteful[cell.wasteful] style=(bar(cell.figure, greatest)) { (cell.text) }
            } @else {
                div.bar.quiet { "–" }
            }
        }
    }
}
