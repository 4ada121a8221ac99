//! A report as a web page.

use lab::Entry;
use lab::report::{Place, Report, Run};
use view_html::{Standing, Verdict};

use crate::source::Embedded;
use crate::text;

pub fn lesson(lesson: &Entry, report: &Report, sources: Embedded) -> String {
    let title = format!("{}: {}", lesson.name, lesson.question);
    let has_counters = !lesson.counters.is_empty();
    let mut verdict = verdict(report, true);
    (verdict.paragraphs).extend(text::caution(lesson, report).map(str::to_owned));
    page(&title, verdict, report, has_counters, sources)
}

/// For a lone launch.
pub fn titled(title: &str, report: &Report, sources: Embedded) -> String {
    page(
        title,
        verdict(report, report.is_compared),
        report,
        false,
        sources,
    )
}

fn page(
    title: &str,
    verdict: Verdict,
    report: &Report,
    has_counters: bool,
    sources: Embedded,
) -> String {
    let run = |run: &Run| view_html::Run {
        label: run.label(),
        result: text::result(run).to_owned(),
        has_failed: run.has_failed(),
        columns: (run.facts(false))
            .filter(|fact| has_counters && fact.place == Place::Column)
            .map(|fact| (fact.name, fact.value.clone()))
            .collect(),
        kernels: run.kernels.clone(),
        side_by_side: run.side_by_side.clone(),
        story: run.story.clone(),
    };
    let runs: Vec<_> = report.runs.iter().map(run).collect();
    view_html::page(title, &verdict, &runs, &|name| sources.lookup(name))
}

fn verdict(report: &Report, has_reference: bool) -> Verdict {
    let mut paragraphs = Vec::new();
    let (standing, headline) = match report.conclude() {
        Err(problems) => {
            paragraphs.extend(problems.to_string().lines().map(str::to_owned));
            (Standing::Failed, failure(report))
        }
        Ok(()) if report.runs.is_empty() => (Standing::Unjudged, "Nothing ran".to_owned()),
        Ok(()) if report.runs.iter().any(|run| run.is_sampled) => {
            (Standing::Unjudged, "Only estimated".to_owned())
        }
        Ok(()) if has_reference => (Standing::Passed, "Verified".to_owned()),
        Ok(()) => {
            let advice = "Nothing says what its numbers should be: `--expect` gives a reference.";
            paragraphs.push(advice.to_owned());
            (Standing::Unjudged, "It ran to its end".to_owned())
        }
    };
    paragraphs.extend(report.skipped.iter().map(text::skipped));
    Verdict {
        standing,
        headline,
        paragraphs,
        ..Verdict::default()
    }
}

/// A finding comes first, as the likely cause of the rest.
fn failure(report: &Report) -> String {
    match report.findings().first() {
        Some(finding) => format!("Failed: {}", finding.message),
        None if report.runs.iter().any(|run| run.time.is_none()) => "Failed: it stopped".to_owned(),
        None if report.went_right() => "Failed".to_owned(),
        None => "Failed: wrong answer".to_owned(),
    }
}
