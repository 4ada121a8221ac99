//! Reports as JSON. Programs depend on these field names.

use driver::Observation;
use lab::report::{Report, Run};
use lab::{Card, Chapter, Entry, Time};
use serde_json::{Value, json};
use sim_report::story::{Author, Inputs, Story};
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
    let mut object = json!({
        "lesson": lesson.name,
        "device": {"kind": card.kind_name(), "name": card.name},
        "runs": runs.collect::<Value>(),
        "skipped": skipped.collect::<Value>(),
    });
    if let Some(story) = report.runs.iter().find_map(|run| run.story.as_ref()) {
        object["why"] = why(story);
    }
    object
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
    if let Some(story) = &run.story {
        object["why"] = why(story);
    }
    if let Some(estimate) = run.estimate() {
        object["estimate"] = json!(estimate);
    }
    if let Some(estimate) = run.grown_estimate() {
        object["estimate_at_full_size"] = json!(estimate);
    }
    if run.is_sampled {
        object["verified"] = Value::Null;
        object["ms"] = Value::Null;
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

fn why(story: &Story) -> Value {
    const MOST_INPUTS: usize = 1 << 20;
    let inputs = story.inputs.iter().flat_map(|Inputs { buffer, indices }| {
        indices
            .iter()
            .map(move |index| json!({"buffer": buffer, "index": index}))
    });
    let count: usize = story.inputs.iter().map(|it| it.indices.len()).sum();
    let (author, site, value) = match &story.author {
        Author::Kernel { site, value } => ("kernel", Some(site), Some(value)),
        Author::Host => ("host", None, None),
        Author::Nobody => ("nobody", None, None),
        Author::Unknown => ("unknown", None, None),
    };
    json!({
        "element": story.element,
        "value": value,
        "note": story.note,
        "written_by": author,
        "block": site.map(|it| it.thread.block),
        "thread": site.map(|it| it.thread.thread),
        "file": site.map(|it| &it.location.file),
        "line": site.map(|it| it.location.line),
        "inputs": inputs.take(MOST_INPUTS).collect::<Value>(),
        "cut": story.is_cut || count > MOST_INPUTS,
        "non_finite": story.births,
        "causes": story.causes,
        "steps": story.steps,
    })
}

fn kernel(kernel: &LaunchReport) -> Value {
    let lines = kernel.lines.iter().map(|line| {
        json!({"file": line.location.file, "line": line.location.line, "counters": line.counters})
    });
    json!({
        "kernel": kernel.kernel,
        "counters": kernel.counters,
        "lines": lines.collect::<Value>(),
        "spills": kernel.spills,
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
