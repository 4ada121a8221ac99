//! Estimates: every variant's time, the limits of any two side by side, and all on a roofline.

use maud::{Markup, PreEscaped, html};
use sim_report::estimate::Estimate;
use sim_report::{estimate_of, grown_estimate_of};

use crate::choice::Choice;
use crate::input::{Run, Source};
use crate::roofline;
use crate::text::code_at;

/// A limit that would take less than this share of the time is left out.
const LEAST_SHARE: f64 = 0.02;
const SIDES: [&str; 2] = ["left", "right"];

pub fn section(runs: &[Run], source: Source) -> Markup {
    let estimate =
        |run: &Run| grown_estimate_of(&run.kernels).or_else(|| estimate_of(&run.kernels));
    let estimated = (runs.iter().filter(|run| !run.has_findings()))
        .filter_map(|run| Some((run.label.as_str(), estimate(run)?)));
    let estimated = Vec::from_iter(estimated);
    let Some((_, least_sure)) = (estimated.iter()).min_by_key(|(_, it)| it.resources.is_assembled)
    else {
        return html! {};
    };
    let is_grown = (runs.iter()).any(|run| grown_estimate_of(&run.kernels).is_some());
    let is_too_small = !is_grown && estimated.iter().any(|(_, it)| it.is_too_small());
    html! {
        h2 { "Estimated time" @if is_grown { " " span.quiet { "at the size that a GPU runs" } } }
        p.legend { span {
            (least_sure.caveat())
            @if is_too_small { " This size is too small for the card, which can hide or reverse a gain." }
            " A limit's bar is how long it alone would make the run take."
        } }
        @if let [(label, only)] = &estimated[..] {
            div.estimates style={ "--left: " (only.ms) "; --right: 0" } {
                (card(label, only, source))
                (roofline::card(&estimated))
            }
        } @else {
            (pair(&estimated, source))
        }
    }
}

/// It opens on the slowest and the fastest. The two share a scale, which the style sheet works out.
fn pair(estimated: &[(&str, Estimate)], source: Source) -> Markup {
    let mut order = Vec::from_iter(0..estimated.len());
    order.sort_by(|&a, &b| estimated[b].1.ms.total_cmp(&estimated[a].1.ms));
    let (slowest, fastest) = (order[0], order[order.len() - 1]);
    let choices = [(SIDES[0], slowest), (SIDES[1], fastest)]
        .map(|(side, opening)| Choice::new(side.to_owned(), estimated.len(), Some(opening)));
    let longest = estimated[slowest].1.ms;
    let scale =
        |side, index, ms| format!("body:has(#{side}-{index}:checked) {{ --{side}: {ms} }}\n");
    html! {
        @for choice in &choices { (choice.style()) }
        style {
            @for side in SIDES {
                @for (index, (_, it)) in estimated.iter().enumerate() { (PreEscaped(scale(side, index, it.ms))) }
            }
        }
        div.estimates {
            div.card.times {
                div.heading { span { "Every variant" } span { "choose two to compare" } }
                @for (index, (label, it)) in estimated.iter().enumerate() {
                    div.time {
                        @for (side, choice) in SIDES.iter().zip(&choices) {
                            label title={ "Show on the " (side) } { (choice.button(index, label)) }
                        }
                        div.bar style={ "--fill: " (format!("{:.1}", 100.0 * it.ms / longest)) "%" } {
                            span { (label) span.quiet { " · " (it.limit) } } span { (time(it.ms)) }
                        }
                    }
                }
            }
            (roofline::card(estimated))
        }
        div.estimates {
            @for choice in &choices {
                div {
                    @for (index, (label, it)) in estimated.iter().enumerate() {
                        (choice.panel(index, card(label, it, source)))
                    }
                }
            }
        }
    }
}

fn card(label: &str, estimate: &Estimate, source: Source) -> Markup {
    let bounds = (estimate.bounds.iter()).filter(|it| it.ms >= LEAST_SHARE * estimate.ms);
    let resources = estimate.resources;
    html! {
        div.card {
            div.heading { span { (label) } span { "about " (time(estimate.ms)) } }
            p {
                "The limit is " b { (estimate.limit) } ". " (estimate.registers) " registers, "
                @if resources.local_bytes > 0 { (resources.local_bytes) " bytes of local memory, " }
                @if resources.spill_bytes > 0 { (resources.spill_bytes) " bytes spilled, " }
                (estimate.blocks_per_sm) @if estimate.blocks_per_sm == 1 { " block" } @else { " blocks" }
                " per SM, " (estimate.occupancy_percent()) "% occupancy."
            }
            @for (rank, bound) in bounds.enumerate() {
                div.bar.limit.wasteful[rank == 0] style={ "--ms: " (bound.ms) } {
                    span { (bound.limit) } span { (time(bound.ms)) }
                }
            }
            @if !estimate.lines.is_empty() { p.quiet { "The lines that weigh most in the limit:" } }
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
