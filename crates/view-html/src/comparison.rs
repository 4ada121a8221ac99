//! The variants side by side, with their results and their totals.

use maud::{Markup, html};
use sim_report::Counters;

use crate::choice::Choice;
use crate::cost::{bar, cells, headings};
use crate::input::Run;

pub fn table(runs: &[Run], choice: &Choice) -> Markup {
    let total_of = |run: &Run| run.kernels.iter().map(|it| it.counters).sum();
    let totals: Vec<Counters> = runs.iter().map(total_of).collect();
    let all: Counters = totals.iter().copied().sum();
    let greatest = totals.iter().map(Counters::cost).max().unwrap_or(0);
    html! {
        div.card.comparison { table.figures {
            thead { tr { th { "variant" } th { "result" } (headings(&all)) } }
            tbody {
                @for (index, (run, total)) in runs.iter().zip(&totals).enumerate() {
                    tr {
                        th {
                            label.bar style=(bar(total.cost(), greatest)) {
                                (choice.button(index, &run.label)) (run.label)
                            }
                        }
                        td { span.badge.fault[run.has_failed] { (run.result) } }
                        (cells(total, &all))
                    }
                }
            }
        } }
    }
}
