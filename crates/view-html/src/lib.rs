//! What the simulator saw, as one self-contained web page.
//!
//! The page has no script and loads nothing. `maud` escapes every name and line of source.

mod choice;
mod comparison;
mod cost;
mod drawing;
mod findings;
mod input;
mod listing;

pub use input::Run;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sim_report::advice;

use crate::choice::Choice;
use crate::input::Source;

/// The whole page. `source` gives the text of a file that a report names, if it can be found.
///
/// It opens on the first run with a finding or, if there is none, on the costliest access.
pub fn page(title: &str, runs: &[Run], source: &dyn Fn(&str) -> Option<String>) -> String {
    let has_findings = |run: &Run| run.kernels.iter().any(|kernel| !kernel.findings.is_empty());
    let costliest = |run: &Run| {
        let lines = run.kernels.iter().flat_map(|kernel| &kernel.lines);
        lines.map(cost::interest).max()
    };
    let opening = runs.iter().position(has_findings);
    let opening = opening.or_else(|| choice::first_greatest(runs.iter().map(costliest)));
    let choice = Choice::new("run".to_owned(), runs.len(), opening);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Warplab" }
                style { (PreEscaped(include_str!("page.css"))) }
                (choice.style())
            }
            body {
                header {
                    h1 { (title) }
                    p { "Counted on Warplab's simulator. Choose a variant, then a line." }
                }
                @if runs.is_empty() {
                    p.quiet { "No kernel was launched." }
                } @else {
                    (comparison::table(runs, &choice))
                }
                @for (index, run) in runs.iter().enumerate() {
                    (choice.panel(index, kernels_of(run, index, source)))
                }
            }
        }
    };
    page.into_string()
}

fn kernels_of(run: &Run, run_index: usize, source: Source) -> Markup {
    html! {
        @for (index, kernel) in run.kernels.iter().enumerate() {
            h2 { (run.label) " " span.quiet { "runs " code { (kernel.kernel) } } }
            @for finding in &kernel.findings {
                (findings::card(finding, source))
            }
            @if let Some(advice) = advice(kernel) {
                div.card.advice.wasteful { (advice) }
            }
            (listing::profile(kernel, format!("line-{run_index}-{index}"), source))
        }
    }
}
