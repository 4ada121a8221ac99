//! What the simulator saw, as one self-contained web page.
//!
//! The page loads nothing. `maud` escapes every name and line of source.

mod choice;
mod comparison;
mod cost;
mod drawing;
mod estimate;
mod findings;
mod input;
mod legend;
mod listing;
mod live;
mod ranking;
mod roofline;
mod stepper;
mod text;
mod verdict;
mod wrong;

pub use input::{Run, Standing, Verdict};
pub use live::live;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sim_report::advice;

use crate::choice::Choice;
use crate::input::Source;

/// The whole page. `source` gives the text of a file that a report names, if it can be found.
///
/// It opens on the first run that failed or, if none did, on the costliest access.
pub fn page(
    title: &str,
    verdict: &Verdict,
    runs: &[Run],
    source: &dyn Fn(&str) -> Option<String>,
) -> String {
    let costliest = |run: &Run| {
        let lines = run.kernels.iter().flat_map(|kernel| &kernel.lines);
        lines.map(cost::interest).max()
    };
    let opening = (runs.iter()).position(|run| run.has_failed || run.has_findings());
    let opening = opening.or_else(|| choice::first_greatest(runs.iter().map(costliest)));
    let choice = Choice::new("run".to_owned(), runs.len(), opening);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (verdict.headline) " · " (title) }
                style { (PreEscaped(include_str!("page.css"))) }
                (choice.style())
            }
            body {
                (verdict::banner(title, verdict))
                (stepper::section(runs, source))
                @if verdict.standing != Standing::Failed { (estimate::section(runs, source)) }
                @if let [run] = runs {
                    (details_of(run, 0, source))
                } @else if !runs.is_empty() {
                    (comparison::table(runs, &choice))
                    @for (index, run) in runs.iter().enumerate() {
                        (choice.panel(index, details_of(run, index, source)))
                    }
                }
            }
        }
    };
    page.into_string()
}

fn details_of(run: &Run, run_index: usize, source: Source) -> Markup {
    html! {
        @for kernel in &run.kernels {
            @for finding in &kernel.findings { (findings::card(finding, "fault", source)) }
            @for warning in &kernel.warnings { (findings::card(warning, "wasteful", source)) }
        }
        div.evidence {
            @if let Some(case) = &run.side_by_side { (wrong::side_by_side(case)) }
            @if let Some(story) = &run.story { (wrong::story(story, source)) }
        }
        @if run.shows_costs() && run.has_failed {
            details id={ "costs-" (run_index) } {
                summary { "What each line cost" }
                (costs_of(run, run_index, source))
            }
        } @else if run.shows_costs() {
            (costs_of(run, run_index, source))
        }
    }
}

fn costs_of(run: &Run, run_index: usize, source: Source) -> Markup {
    let profiled = run.kernels.iter().filter(|it| !it.lines.is_empty());
    html! {
        @for (index, kernel) in profiled.enumerate() {
            h2 { (run.label) " " span.quiet { "runs " code { (kernel.kernel) } } }
            @if let Some(advice) = advice(kernel) {
                div.card.advice.wasteful { (advice) }
            }
            (ranking::table(kernel, source))
            (legend::colours())
            (listing::profile(kernel, format!("line-{run_index}-{index}"), source))
        }
        (legend::columns())
    }
}
