//! Reports as JSON. Programs depend on these field names.

use driver::Observation;
use lab::report::{Report, Run};
use lab::{Card, Chapter, Entry, Time};
use serde_json::{Value, json};
use sim_report::{Counters, LaunchReport};

pub fn lesson(lesson: &Entry, card: &Card, report: &Report, observation: &Observation) -> Value {
    let runs = report.runs.iter().map(|each| {
        let mut object = run(each, card.peak.is_some());
        add_observations(&mut object, each, observation);
        object
    });
    let skipped = report
        .skipped
        .iter()
        .map(|skip| json!({"variant": skip.variant, "reason": skip.reason}));
    json!({
        "lesson": lesson.name,
        "device": {"kind": card.kind_name(), "name": card.name},
        "runs": runs.collect::<Value>(),
        "skipped": skipped.collect::<Value>(),
    })
}

/// Adds what the simulator saw of `run`.
pub fn add_observations(object: &mut Value, run: &Run, observation: &Observation) {
    if observation.profile {
        let total: Counters = run.kernels.iter().map(|kernel| kernel.counters).sum();
        object["counters"] = json!(total);
        object["kernels"] = run.kernels.iter().map(kernel).collect();
    }
    let findings: Vec<_> = run
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.findings)
        .collect();
    if observation.checks() || observation.schedules > 0 || !findings.is_empty() {
        object["findings"] = json!(findings);
    }
    let warnings = Vec::from_iter(run.kernels.iter().flat_map(|kernel| &kernel.warnings));
    if !warnings.is_empty() {
        object["warnings"] = json!(warnings);
    }
    if let Some(sample) = run.sample() {
        object["sample"] = json!(sample);
    }
}

fn run(run: &Run, on_gpu: bool) -> Value {
    let mut object = json!({
        "variant": run.variant,
        "verified": run.is_verified(),
        "ms": run.time.map(Time::milliseconds),
        "answer": run.answer,
    });
    if let Some(case) = &run.case {
        object["case"] = case.as_str().into();
    }
    for fact in run.facts(on_gpu) {
        object["details"][fact.name] = fact.value.as_str().into();
    }
    object
}

fn kernel(kernel: &LaunchReport) -> Value {
    let lines = kernel.lines.iter().map(|line| {
        json!({"file": line.location.file, "line": line.location.line, "counters": line.counters})
    });
    json!({
        "kernel": kernel.kernel,
        "counters": kernel.counters,
        "lines": lines.collect::<Value>(),
        "advice": sim_report::advice(kernel),
    })
}

pub fn course(course: &[Chapter]) -> Value {
    let describe = |lesson: &Entry| {
        let variants: Value = (lesson.variants)()
            .into_iter()
            .map(|variant| variant.name)
            .collect();
        json!({"name": lesson.name, "variants": variants})
    };
    course
        .iter()
        .flat_map(|chapter| chapter.lessons)
        .map(describe)
        .collect()
}
