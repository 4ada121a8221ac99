//! A report as a web page.

use super::{Report, Run, source};
use crate::Entry;

pub fn lesson(lesson: &Entry, report: &Report) -> String {
    titled(&format!("{}: {}", lesson.name, lesson.question), report)
}

pub fn titled(title: &str, report: &Report) -> String {
    let run = |run: &Run| html_report::Run {
        label: run.label(),
        kernels: run.kernels.clone(),
    };
    let runs: Vec<_> = report.runs.iter().map(run).collect();
    html_report::page(title, &runs, &source::lookup)
}
