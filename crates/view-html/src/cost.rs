//! Counters as cells of a table, and which lines deserve a look.

use indicatif::HumanCount;
use maud::{Markup, html};
use sim_report::{Counters, LineProfile};

/// For the columns that are not zero in `total`.
pub fn headings(total: &Counters) -> Markup {
    html! {
        th { "instructions" }
        th { "lanes" }
        @for figure in total.figures(total) { th { (figure.heading) } }
    }
}

pub fn cells(counters: &Counters, total: &Counters) -> Markup {
    html! {
        td data-heading="instructions" { (grouped(counters.instructions)) }
        td data-heading="lanes" { (counters.lanes()) }
        @for figure in counters.figures(total) {
            td.wasteful[figure.is_waste] data-heading=(figure.heading) {
                @if figure.count > 0 { (grouped(figure.count)) }
            }
        }
    }
}

pub fn waste(counters: &Counters) -> u64 {
    let figures = counters.figures(counters).into_iter();
    figures.filter(|it| it.is_waste).map(|it| it.count).sum()
}

/// Orders lines by how much they deserve a look: by waste, then by cost.
pub fn interest(line: &LineProfile) -> (u64, u64) {
    (waste(&line.counters), line.counters.cost())
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    HumanCount(count).to_string()
}

/// The style of a bar that is `part / whole` full.
pub fn bar(part: u64, whole: u64) -> String {
    format!("--fill: {:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}
