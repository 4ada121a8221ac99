//! A report as a web page.

use lab::Entry;
use lab::report::{Report, Run};

use crate::source::Embedded;

pub fn lesson(lesson: &Entry, report: &Report, sources: Embedded) -> String {
    titled(
        &format!("{}: {}", lesson.name, lesson.question),
        report,
        sources,
    )
}

pub fn titled(title: &str, report: &Report, sources: Embedded) -> String {
    let run = |run: &Run| view_html::Run {
        label: run.label(),
        kernels: run.kernels.clone(),
    };
    let runs: Vec<_> = report.runs.iter().map(run).collect();
    view_html::page(title, &runs, &|name| sources.lookup(name))
}
