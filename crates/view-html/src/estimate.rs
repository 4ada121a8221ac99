//! Estimates: each variant's limits as bars, side by side, and all of them on a roofline.

use maud::{Markup, html};
use sim_report::estimate::Estimate;
use sim_report::estimate_of;

use crate::input::{Run, Source};
use crate::roofline;
use crate::text::code_at;

/// A limit that would take less than this share of the time is left out.
const LEAST_SHARE: f64 = 0.02;

pub fn section(runs: &[Run], source: Source) -> Markup {
    let estimated = (runs.iter().filter(|run| !run.has_findings()))
        .filter_map(|run| Some((run.label.as_str(), estimate_of(&run.kernels)?)));
    let estimated = Vec::from_iter(estimated);
    let least_sure = (estimated.iter()).min_by_key(|(_, it)| it.resources.is_assembled);
    let longest = estimated.iter().map(|(_, it)| it.ms).fold(0.0, f64::max);
    html! {
        @if let Some((_, least_sure)) = least_sure {
            h2 { "Estimated time" }
            p.legend {
                (least_sure.caveat()) " Each bar is how long that limit alone would make it take."
            }
            div.estimates {
                @for (label, estimate) in &estimated { (card(label, estimate, longest, source)) }
                (roofline::card(&estimated))
            }
        }
    }
}

fn card(label: &str, estimate: &Estimate, longest: f64, source: Source) -> Markup {
    let bounds = (estimate.bounds.iter()).filter(|it| it.ms >= LEAST_SHARE * estimate.ms);
    html! {
        div.card {
            div.heading { span { (label) } span { "about " (time(estimate.ms)) } }
            p {
                "The limit is " b { (estimate.limit) } ". " (estimate.registers) " registers, "
                (estimate.blocks_per_sm) " blocks per SM, "
                (format!("{:.0}", 100.0 * estimate.occupancy)) "% occupancy."
            }
            @for (rank, bound) in bounds.enumerate() {
                div.bar.wasteful[rank == 0] style={ "--fill: " (format!("{:.1}", 100.0 * bound.ms / longest)) "%" } {
                    span { (bound.limit) } span { (time(bound.ms)) }
                }
            }
            @for line in &estimate.lines {
                div.quoted title=(line.location) {
                    span { (format!("{:.0}", 100.0 * line.share)) "%" }
                    code { (code_at(&line.location, source).unwrap_or(line.location.to_string())) }
                }
            }
        }
    }
}

/// To three figures.
fn time(ms: f64) -> String {
    let decimals = (2.0 - ms.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("{ms:.decimals$} ms")
}
