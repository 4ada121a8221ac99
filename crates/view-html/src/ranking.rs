//! A kernel's lines by cost: the terminal's table.

use maud::{Markup, html};
use sim_report::LaunchReport;
use sim_report::cost::ranked;

use crate::cost::{bar, cells, headings};
use crate::input::Source;
use crate::text::code_at;

pub fn table(kernel: &LaunchReport, source: Source) -> Markup {
    let (lines, total) = (ranked(kernel), &kernel.counters);
    let greatest = lines.first().map_or(0, |line| line.counters.cost());
    html! {
        div.card.ranking { table.figures {
            thead { tr { th { "line" } (headings(total)) } }
            tbody {
                @for line in lines {
                    tr {
                        th title=(line.location) {
                            div.bar style=(bar(line.counters.cost(), greatest)) {
                                @match code_at(&line.location, source) {
                                    Some(code) => {
                                        span.number { (line.location.line) } code { (code) }
                                    }
                                    None => (line.location),
                                }
                            }
                        }
                        (cells(&line.counters, total))
                    }
                }
            }
            tfoot { tr { th { "all lines" } (cells(total, total)) } }
        } }
    }
}
