//! The `warplab` command: reads the command line, runs what it asks for and prints the outcome.

pub mod arguments;
mod bench;
mod inspection;
mod run;
mod stdout;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use console::style;
use driver::{Choice, Kind};

use crate::lab::{Card, Output, Setup};
use crate::report::{Report, json, page, profile, source, text};
use crate::{Chapter, Entry, Error, Result, Shape, Size};
use inspection::Inspection;
pub use inspection::quoted;

/// Runs the command line of this process, offering the lessons of `course`.
pub fn main(course: &[Chapter]) -> ExitCode {
    stdout::end_quietly_when_closed();
    let matches = arguments::command(course).get_matches();
    let (name, options) = matches.subcommand().expect("a subcommand is required");
    let outcome = match course
        .iter()
        .flat_map(|chapter| chapter.lessons)
        .find(|lesson| lesson.name == name)
    {
        Some(lesson) => run_lesson(lesson, options),
        None if name == "run" => run::run(options),
        None if name == "bench" => bench::run(course, options),
        None if options.get_flag("json") => stdout::print(json::course(course)),
        None => stdout::print(text::course(course)),
    };
    outcome.map_or_else(
        |error| {
            complain(&error);
            error.exit_code()
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run_lesson(lesson: &Entry, options: &ArgMatches) -> Result<()> {
    let inspection = Inspection::asked_by(options);
    let choice = options.get_one::<Choice>("device").copied();
    let choice = inspection.device(choice.unwrap_or_default())?;
    let open_page = |path| Output::new(path, "report.html", "--report");
    let page_file = inspection.page.as_deref().map(open_page).transpose()?;
    let output = output(lesson, options)?;
    let size = options.get_one::<Shape>("size").copied();
    if size.is_some() && matches!(lesson.size, Size::None) {
        warn(&format!(
            "{} has no size, so --size is ignored",
            lesson.name
        ));
    }
    driver::simulate_devices(lesson.simulated_devices);
    let card = Card::open(choice)?;
    if card.kind == Kind::Sim {
        inspection.begin(lesson);
    }
    let setup = Setup {
        card: &card,
        variant: options.get_one("variant").cloned(),
        shape: size.unwrap_or(lesson.size.default_on(card.kind)),
        output,
        times_host: true,
        measure: None,
    };

    let report;
    if options.get_flag("json") {
        eprintln!("warplab: {}", card.choice);
        report = stdout::diverted_to_stderr(|| (lesson.run)(options, setup))?;
        let (check, profile) = (inspection.check, inspection.profile);
        stdout::print(json::lesson(lesson, &card, &report, check, profile))?;
    } else {
        stdout::print(text::heading(lesson, &card))?;
        report = (lesson.run)(options, setup)?;
        stdout::print(text::lesson(lesson, &card, &report))?;
        if inspection.profile {
            stdout::print(format!("\n{}", profile::tables(&report)))?;
        }
        if inspection.check && report.findings().is_empty() {
            stdout::print("\nThe check found nothing.")?;
        }
    }
    show_findings(&report);
    if let Some(file) = page_file {
        file.write(page::lesson(lesson, &report).as_bytes())?;
        eprintln!("Wrote {}", style(file).for_stderr().bold());
    }
    report.conclude()
}

fn show_findings(report: &Report) {
    let colour = console::colors_enabled_stderr();
    for finding in report.findings() {
        eprintln!(
            "\n{}\n",
            sim_report::render(&finding, &source::lookup, colour)
        );
    }
}

fn output(lesson: &Entry, options: &ArgMatches) -> Result<Option<Output>> {
    let given = options.get_one::<PathBuf>("output");
    if given.is_some() && lesson.output.is_none() {
        warn(&format!(
            "{} writes no file, so --output is ignored",
            lesson.name
        ));
    }
    let open = |default| {
        Output::new(
            given.map_or(Path::new(default), PathBuf::as_path),
            default,
            "this lesson",
        )
    };
    lesson.output.map(open).transpose()
}

fn complain(error: &Error) {
    eprintln!("{} {error}", style("error:").for_stderr().red().bold());
}

fn warn(message: &str) {
    eprintln!(
        "{} {message}",
        style("warning:").for_stderr().yellow().bold()
    );
}
