//! The `warplab` command: reads the command line, runs what it asks for and prints the outcome.

pub mod arguments;
mod stdout;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use console::style;
use driver::Choice;

use crate::lab::{Card, Output, Setup};
use crate::report::{json, text};
use crate::{Chapter, Entry, Result, Shape, Size};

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
        None if options.get_flag("json") => stdout::print(json::course(course)),
        None => stdout::print(text::course(course)),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{} {error}", style("error:").for_stderr().red().bold());
            error.exit_code()
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run_lesson(lesson: &Entry, options: &ArgMatches) -> Result<()> {
    let output = output(lesson, options)?;
    let size = options.get_one::<Shape>("size").copied();
    if size.is_some() && matches!(lesson.size, Size::None) {
        warn(&format!(
            "{} has no size, so --size is ignored",
            lesson.name
        ));
    }
    driver::simulate_devices(lesson.simulated_devices);
    let card = Card::open(
        options
            .get_one::<Choice>("device")
            .copied()
            .unwrap_or_default(),
    )?;
    let setup = Setup {
        card: &card,
        variant: options.get_one("variant").cloned(),
        shape: size.unwrap_or(lesson.size.default_on(card.kind)),
        output,
        measure: None,
    };

    let report;
    if options.get_flag("json") {
        eprintln!("warplab: {}", card.choice);
        report = stdout::diverted_to_stderr(|| (lesson.run)(options, setup))?;
        stdout::print(json::lesson(lesson, &card, &report))?;
    } else {
        stdout::print(text::heading(lesson, &card))?;
        report = (lesson.run)(options, setup)?;
        stdout::print(text::lesson(lesson, &card, &report))?;
    }
    report.require_verified()
}

fn output(lesson: &Entry, options: &ArgMatches) -> Result<Option<Output>> {
    let given = options.get_one::<PathBuf>("output");
    if given.is_some() && lesson.output.is_none() {
        warn(&format!(
            "{} writes no file, so --output is ignored",
            lesson.name
        ));
    }
    let open = |default| Output::new(given.map_or(Path::new(default), PathBuf::as_path), default);
    lesson.output.map(open).transpose()
}

fn warn(message: &str) {
    eprintln!(
        "{} {message}",
        style("warning:").for_stderr().yellow().bold()
    );
}
