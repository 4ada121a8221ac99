//! The roofline: the rate of arithmetic that a card allows, by how much there is for each byte.

use maud::{Markup, html};
use sim_report::estimate::Estimate;

/// The powers of ten at the ends of the axes: operations for each byte, and GFLOP/s.
const INTENSITIES: [i32; 2] = [-2, 3];
const RATES: [i32; 2] = [0, 5];
/// The plot's edges in the picture.
const ACROSS: [f64; 2] = [52.0, 350.0];
const UP: [f64; 2] = [200.0, 14.0];

fn place(value: f64, [least, most]: [i32; 2], [from, to]: [f64; 2]) -> f64 {
    let share = (value.log10() - f64::from(least)) / f64::from(most - least);
    (from + share.clamp(0.0, 1.0) * (to - from)).round()
}

fn x(intensity: f64) -> f64 {
    place(intensity, INTENSITIES, ACROSS)
}

fn y(rate: f64) -> f64 {
    place(rate, RATES, UP)
}

/// Nothing, unless some run does floating-point arithmetic on global memory.
pub fn card(estimated: &[(&str, Estimate)]) -> Markup {
    let plotted = (estimated.iter()).filter(|(_, it)| it.flops > 0.0 && it.bytes > 0.0);
    let plotted = Vec::from_iter(plotted);
    let Some((_, first)) = plotted.first() else {
        return html! {};
    };
    let (peak, bandwidth) = (first.peak_gflops, first.peak_gb_per_s);
    let least = 10_f64.powi(INTENSITIES[0]);
    let corners = [
        (ACROSS[0], y(least * bandwidth)),
        (x(peak / bandwidth), y(peak)),
        (ACROSS[1], y(peak)),
    ];
    let roof = corners.map(|(x, y)| format!("{x},{y}")).join(" ");
    let powers = |[least, most]: [i32; 2]| (least..=most).map(|power| 10_f64.powi(power));
    html! {
        div.card.roofline {
            div.heading { span { "Roofline" } span { "GFLOP/s, by operations for each byte" } }
            svg viewBox="0 0 370 222" role="img" aria-label="The roofline" {
                @for rate in powers(RATES) {
                    line x1=(ACROSS[0]) x2=(ACROSS[1]) y1=(y(rate)) y2=(y(rate)) {}
                    text x=(ACROSS[0] - 4.0) y=(y(rate) + 3.0) text-anchor="end" { (rate) }
                }
                @for intensity in powers(INTENSITIES) {
                    text x=(x(intensity)) y=(UP[0] + 14.0) text-anchor="middle" { (intensity) }
                }
                polyline points=(roof) {}
                @for (number, (label, it)) in (1..).zip(&plotted) {
                    @let (across, up) = (x(it.flops / it.bytes), y(it.flops / it.ms / 1e6));
                    circle cx=(across) cy=(up) r="3.5" { title { (label) } }
                    text x=(across + if number % 2 == 0 { 6.0 } else { -11.0 }) y=(up + 3.0) { (number) }
                }
            }
            p.legend {
                @for (number, (label, _)) in (1..).zip(&plotted) { (number) ": " (label) ". " }
                "The slope is the memory's bandwidth, and the level part is the f32 pipe's peak."
            }
        }
    }
}
