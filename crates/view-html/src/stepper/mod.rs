//! The stepper: traces as data, and the script that draws them.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, PreEscaped, html};
use sim_report::trace::Trace;

use crate::input::{Run, Source};

/// Each comes after those that it imports.
const MODULES: [&str; 14] = [
    include_str!("dom.js"),
    include_str!("trace.js"),
    include_str!("moves.js"),
    include_str!("slice.js"),
    include_str!("race.js"),
    include_str!("layout.js"),
    include_str!("grids.js"),
    include_str!("arrows.js"),
    include_str!("lanes.js"),
    include_str!("code.js"),
    include_str!("story.js"),
    include_str!("stage.js"),
    include_str!("controls.js"),
    include_str!("stepper.js"),
];

/// Nothing, unless a block was traced.
pub fn section(runs: &[Run], source: Source) -> Markup {
    let mut traces = Vec::new();
    for run in runs {
        for kernel in &run.kernels {
            let traced = kernel.traces.iter().filter(|it| !it.steps.is_empty());
            let label = match runs.len() {
                1 => kernel.kernel.clone(),
                _ => format!("{}: {}", run.label, kernel.kernel),
            };
            traces.extend(traced.map(|trace| (label.clone(), trace)));
        }
    }
    if traces.is_empty() {
        return html! {};
    }
    let places = traces.iter().flat_map(|(_, trace)| &trace.places);
    let files: BTreeSet<&str> = places.filter_map(|it| it.file.as_deref()).collect();
    let texts = files.into_iter().filter_map(|it| Some((it, source(it)?)));
    let texts: BTreeMap<&str, String> = texts.collect();
    html! {
        section.stepper aria-label="Stepper" {
            style { (PreEscaped(include_str!("stepper.css"))) }
            noscript { p { "The stepper needs JavaScript." } }
            script.sources type="application/json" { (embedded(serde_json::to_string(&texts))) }
            @for (label, trace) in traces {
                script.trace type="application/json" data-label=(title(&label, trace))
                    data-race[!trace.races.is_empty()] {
                    (embedded(serde_json::to_string(&**trace)))
                }
            }
            script { (PreEscaped(script())) }
        }
    }
}

fn title(label: &str, trace: &Trace) -> String {
    let blocks = (trace.blocks.iter()).map(|[x, y, z]| format!("block ({x}, {y}, {z})"));
    format!("{label}, {}", Vec::from_iter(blocks).join(" and "))
}

/// With no `<` in it, no name or line of source can end its element.
fn embedded(json: serde_json::Result<String>) -> Markup {
    PreEscaped(json.expect("the keys are text").replace('<', "\\u003c"))
}

/// Joins the modules in one scope, since a page that is a file cannot import.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let lines = lines.filter(|line| !line.starts_with("import "));
    let lines = Vec::from_iter(lines.map(|line| line.trim_start_matches("export ")));
    format!("'use strict';{{\n{}\n}}", lines.join("\n"))
}
