//! Reports as JSON. Programs depend on these field names.

use serde_json::{Value, json};

use super::{Report, Run};
use crate::lab::Card;
use crate::{Chapter, Entry};

pub fn lesson(lesson: &Entry, card: &Card, report: &Report) -> Value {
    let runs = report
        .runs
        .iter()
        .map(|each| run(each, card.peak.is_some()));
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

fn run(run: &Run, on_gpu: bool) -> Value {
    let mut object = json!({
        "variant": run.variant,
        "verified": run.verdict.is_right(),
        "ms": run.time.milliseconds(),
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
