//! Reports as text for the terminal.

use console::style;
use lab::report::{Place, Report, Run, Skipped, Work};
use lab::{Card, Chapter, Entry, Peak, Shape};
use util_text::format::wrap;
use util_text::table::Row;
use util_text::{format, table};

use crate::estimate;

/// What is shown before the lesson starts.
pub fn heading(lesson: &Entry, card: &Card) -> String {
    let device = wrap(&format!("{}: {}.", card.name, card.choice));
    format!(
        "{}: {}\n{}\n",
        style(lesson.name).bold(),
        lesson.question,
        style(device).dim()
    )
}

/// Estimates go beside the results if they are to be `brief`, which gives the size that was run.
pub fn lesson(lesson: &Entry, card: &Card, report: &Report, brief: Option<Shape>) -> String {
    let mut paragraphs = vec![ideas(lesson, report)];
    paragraphs.extend(report.size.iter().map(|size| format!("At size {size}:")));
    if !report.runs.is_empty() {
        paragraphs.push(results(card, report, brief.is_some()));
    }
    paragraphs.extend(brief.and_then(|shape| estimate::label(lesson, shape, report)));
    paragraphs.extend(report.runs.iter().filter_map(details));
    paragraphs.extend(report.skipped.iter().map(|skip| wrap(&skipped(skip))));
    // Remarks describe a run that went right.
    if !report.runs.is_empty() && report.went_right() {
        paragraphs.extend(report.remarks.iter().map(|remark| wrap(remark)));
    }
    paragraphs.extend(
        report
            .saved
            .iter()
            .map(|path| format!("Wrote {}", style(path).bold())),
    );
    paragraphs.join("\n\n")
}

/// What the results do not show, though a reader might think so.
pub fn caution(lesson: &Entry, report: &Report) -> Option<&'static str> {
    if report.runs.is_empty() {
        return Some("Nothing ran, so nothing is verified or checked.");
    }
    let has_estimates = report.runs.iter().any(|run| run.estimate().is_some());
    (has_estimates && !lesson.is_estimated).then_some(
        "These estimates add up kernels, as if each were launched alone. They leave out the host's \
         calls and waits, what a graph saves, copies and printing. This lesson's time depends on \
         such things, so on a GPU its variants may come in another order.",
    )
}

pub fn course(course: &[Chapter]) -> String {
    let chapter = |chapter: &Chapter| {
        let lessons = chapter
            .lessons
            .iter()
            .map(|lesson| (lesson.name, lesson.question));
        format!(
            "{}\n{}\n\n",
            style(chapter.title).bold(),
            table::pairs(lessons)
        )
    };
    let chapters: String = course.iter().map(chapter).collect();
    chapters + "Run one by its name. Add --help to see its variants and options."
}

fn ideas(lesson: &Entry, report: &Report) -> String {
    let mut variants = (lesson.variants)();
    variants.retain(|variant| {
        report.runs.iter().any(|run| run.variant == variant.name)
            || report
                .skipped
                .iter()
                .any(|skip| skip.variant == variant.name)
    });
    table::pairs(
        variants
            .iter()
            .map(|variant| (&*variant.name, &*variant.idea)),
    )
}

pub fn time_heading(card: &Card) -> &'static str {
    if card.peak.is_some() {
        "time"
    } else {
        "CPU time (simulating)"
    }
}

fn results(card: &Card, report: &Report, has_estimates: bool) -> String {
    let time = time_heading(card);
    let mut rows: Vec<Row> = report
        .runs
        .iter()
        .map(|run| row(run, time, card.peak, has_estimates))
        .collect();
    if let Some(reference) = report.reference {
        rows.push(vec![
            ("variant", "CPU reference".to_owned()),
            (time, reference.to_string()),
        ]);
    }
    table::render(&rows)
}

fn row(run: &Run, time_heading: &'static str, peak: Option<Peak>, has_estimates: bool) -> Row {
    let mut row = vec![
        ("variant", run.label()),
        (
            time_heading,
            run.time.map(|time| time.to_string()).unwrap_or_default(),
        ),
    ];
    if run.is_sampled {
        row.pop();
    }
    if has_estimates {
        row.extend(estimate::cells(run));
    }
    if let (Some(work), Some(time), Some(peak)) = (run.work, run.time, peak) {
        let (heading, amount, peak) = match work {
            Work::Bytes(bytes) => ("GB/s", bytes, Some(peak.bytes)),
            Work::F32Operations(count) => ("GFLOP/s", count, Some(peak.f32_operations)),
            Work::F64Operations(count) => ("GFLOP/s", count, Some(peak.f64_operations)),
            Work::TensorOperations(count) => ("GFLOP/s", count, None),
        };
        let rate = amount as f64 / time.seconds();
        row.push((heading, format::measurement(rate / 1e9)));
        row.extend(peak.map(|peak| ("of peak", format!("{:.1}%", 100.0 * rate / peak))));
    }
    let columns = run
        .facts(peak.is_some())
        .filter(|fact| fact.place != Place::List);
    row.extend(columns.map(|fact| (fact.name, fact.value.clone())));
    if let Some(answer) = &run.answer {
        let whole = answer.as_u64().map(|count| format::count(count as usize));
        row.push(("answer", whole.unwrap_or_else(|| answer.to_string())));
    }
    row.push(("result", verdict(run)));
    row
}

pub fn result(run: &Run) -> &'static str {
    if run.is_verified() {
        "verified"
    } else if !run.has_failed() {
        "not verified"
    } else if run.time.is_none() {
        "STOPPED"
    } else if run.verdict.is_right() {
        "FAULTY"
    } else {
        "WRONG"
    }
}

pub fn verdict(run: &Run) -> String {
    match (run.is_verified(), run.has_failed()) {
        (true, _) => style(result(run)).green().to_string(),
        (_, true) => style(result(run)).red().bold().to_string(),
        _ => result(run).to_owned(),
    }
}

pub fn skipped(skip: &Skipped) -> String {
    format!("Skipped {}: {}.", skip.variant, skip.reason)
}

fn details(run: &Run) -> Option<String> {
    let details = run.facts.iter().filter(|fact| fact.place == Place::List);
    let list = table::pairs(details.map(|fact| (fact.name, &*fact.value)));
    (!list.is_empty()).then(|| format!("{}\n{list}", style(run.label()).bold()))
}
