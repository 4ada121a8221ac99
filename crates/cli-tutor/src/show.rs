//! What the student reads.

use std::path::Path;

use console::{Term, style};
use view_text::side_by_side;

use crate::progress::Progress;
use crate::verdict::{Failure, Reason, Verdict};
use crate::{Course, Exercise, Judge};

/// One mistake often has several findings, and the first is the place to start.
const MOST_FINDINGS: usize = 2;
const MOST_OUTPUT_LINES: usize = 20;
const ROWS_BELOW_ERRORS: usize = 10;
const FEWEST_ERROR_ROWS: usize = 12;
const WIDEST_TEXT: usize = 96;
const BAR_WIDTH: usize = 20;

pub fn paragraph(text: &str) {
    let width = WIDEST_TEXT.min(Term::stdout().size().1.into());
    println!("{}", textwrap::fill(&textwrap::unfill(text).0, width));
}

pub fn heading(course: &Course, exercise: &Exercise, answer: &Path) {
    let ((number, chapter), total) = (course.place_of(exercise), course.exercises().count());
    let title = format!(
        "{number} of {total}: {} ({})",
        exercise.name(),
        exercise.task
    );
    println!("{}  {}", style(title).bold(), exercise.summary);
    println!("Your file:  {}", style(answer.display()).cyan().bold());
    if let Judge::Host = exercise.judge {
        println!(
            "It uses:    {}",
            course.file(exercise, "kernels.rs").display()
        );
    }
    println!("To read:    {}\n", chapter.page);
}

pub fn verdict(verdict: &Verdict, answer: &Path, source: &dyn Fn(&str) -> Option<String>) {
    printed(&verdict.output);
    let (good, bad) = (style("ok  ").green(), style("FAIL").red().bold());
    for (is_met, check) in verdict.checks() {
        println!("  {}  {check}", if is_met { &good } else { &bad });
    }
    if let Some(Failure::Compile(diagnostics)) = &verdict.failure {
        compiler_errors(diagnostics);
    }
    if let Some(cause) = verdict.cause() {
        println!("\n{cause}");
    }
    if let Some(explanation) = verdict.explanation() {
        println!();
        paragraph(explanation);
    }
    if let Some(case) = &verdict.side_by_side {
        println!("\n{}", side_by_side::table(case));
    }
    if let Some(story) = &verdict.story {
        println!("\n{}", sim_report::story::render(story, source));
    }
    if verdict.reason() == Some(Reason::OverBudget) {
        for advice in verdict.launches.iter().filter_map(sim_report::advice) {
            println!();
            paragraph(&advice);
        }
    }
    for finding in verdict.findings().take(MOST_FINDINGS) {
        println!(
            "\n{}",
            sim_report::render(finding, source, console::colors_enabled())
        );
    }
    if let Some(more @ 1..) = verdict.findings().count().checked_sub(MOST_FINDINGS) {
        println!("\nThe report has {more} more.");
    }
    let word = match verdict.reason() {
        None => style("Passed:").green(),
        Some(_) => style("Not yet:").red(),
    };
    println!("\n{} {}", word.bold(), answer.display());
}

/// The first error is the one to read, so on a terminal the rest must not push it out of sight.
fn compiler_errors(diagnostics: &str) {
    // The compiler coloured them for standard error, which may be a terminal when this is a pipe.
    let plain = console::strip_ansi_codes(diagnostics);
    let diagnostics = if console::colors_enabled() {
        diagnostics
    } else {
        &plain
    };
    let rows = Term::stdout()
        .size_checked()
        .map(|(rows, _)| usize::from(rows));
    let room = rows.map_or(usize::MAX, |rows| {
        rows.saturating_sub(ROWS_BELOW_ERRORS)
            .max(FEWEST_ERROR_ROWS)
    });
    let mut lines = diagnostics.trim_end().lines();
    lines
        .by_ref()
        .take(room)
        .for_each(|line| println!("{line}"));
    if lines.next().is_some() {
        println!(
            "{}",
            style("(For the rest: cargo xtask learn check | less)").dim()
        );
    }
}

fn printed(output: &str) {
    if !output.is_empty() {
        println!("It printed:");
        for line in output.lines().take(MOST_OUTPUT_LINES) {
            println!("  | {line}");
        }
        if output.lines().count() > MOST_OUTPUT_LINES {
            println!("  | (and more)");
        }
    }
}

pub fn list(course: &Course, progress: &Progress) {
    let width = course
        .exercises()
        .map(|exercise| exercise.name().len())
        .max();
    let width = width.unwrap_or_default();
    for chapter in course.chapters {
        println!("{}", style(chapter.title).bold());
        for exercise in chapter.exercises {
            let (name, Exercise { task, summary, .. }) = (exercise.name(), exercise);
            let is_current = progress.current.as_ref() == Some(&name);
            let pointer = if is_current { '>' } else { ' ' };
            let mark = if progress.of(&name).passed {
                "done"
            } else {
                "    "
            };
            println!(
                "{pointer} {} {name:width$}  {task:11}  {summary}",
                style(mark).green()
            );
        }
    }
    println!("\n{}", bar(course.exercises(), progress));
}

pub fn progress(course: &Course, progress: &Progress) {
    for chapter in course.chapters {
        println!(
            "{:18}{}",
            chapter.title,
            bar(chapter.exercises.iter(), progress)
        );
    }
    println!("{:18}{}", "In all", bar(course.exercises(), progress));
}

pub fn bar<'a>(exercises: impl Iterator<Item = &'a Exercise>, progress: &Progress) -> String {
    let marks: Vec<bool> = exercises
        .map(|each| progress.of(&each.name()).passed)
        .collect();
    let (passed, total) = (marks.iter().filter(|&&passed| passed).count(), marks.len());
    let filled = "#".repeat(passed * BAR_WIDTH / total.max(1));
    format!("[{filled:.<BAR_WIDTH$}] {passed} of {total} passed")
}

pub fn error(error: &anyhow::Error) {
    eprintln!("{} {error:#}", style("error:").for_stderr().red().bold());
}
