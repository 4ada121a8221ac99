//! The `warplab` command: reads the command line, and hands it to the subcommand that it names.

pub mod arguments;
mod bench;
mod inspection;
mod lesson;
mod run;
mod stderr;
mod stdout;

use std::process::ExitCode;

use clap::ArgMatches;
use clap_complete::aot::{Shell, generate};

use crate::doctor::{self, Diagnosis};
use crate::report::{json, text};
use crate::{Chapter, Result, signals};
use inspection::Inspection;
pub use inspection::quoted;

/// Runs the command line of this process, offering the lessons of `course`.
pub fn main(course: &[Chapter]) -> ExitCode {
    signals::set_up();
    let outcome = match arguments::command(course).try_get_matches() {
        Ok(matches) => dispatch(course, &matches),
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => help.print().map_err(stdout::unwritable),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            stderr::complain(&error);
            ExitCode::from(error.exit_status())
        }
    }
}

fn dispatch(course: &[Chapter], matches: &ArgMatches) -> Result<()> {
    let (name, options) = matches.subcommand().expect("a subcommand is required");
    let mut lessons = course.iter().flat_map(|chapter| chapter.lessons);
    if let Some(lesson) = lessons.find(|lesson| lesson.name == name) {
        return lesson::run(lesson, options);
    }
    if !matches!(name, "run" | "bench") && Inspection::asked_by(options).is_wanted() {
        stderr::warn(format!(
            "{name} runs no kernel, so --check, --schedules, --profile and --report are ignored"
        ));
    }
    match name {
        "run" => run::run(options),
        "bench" => bench::run(course, options),
        "doctor" => diagnose(options),
        "completions" => complete(course, options),
        _ if options.get_flag("json") => stdout::print(json::course(course)),
        _ => stdout::print(text::course(course)),
    }
}

/// Fails only if not even the lessons can run.
fn diagnose(options: &ArgMatches) -> Result<()> {
    let diagnosis = Diagnosis::of_this_machine();
    if options.get_flag("json") {
        stdout::print(doctor::show::json(&diagnosis))?;
    } else {
        stdout::print(doctor::show::text(&diagnosis, arguments::device(options)))?;
    }
    diagnosis.auto.map(drop)
}

fn complete(course: &[Chapter], options: &ArgMatches) -> Result<()> {
    let shell: &Shell = options.get_one("shell").expect("the shell is required");
    // Written straight to standard output, a script that did not fit would be a panic.
    let mut script = Vec::new();
    generate(
        *shell,
        &mut arguments::command(course),
        "warplab",
        &mut script,
    );
    stdout::print(String::from_utf8_lossy(&script).trim_end())
}
