//! `--check`, `--profile` and `--report`: what the simulator watches for, and what it saw.

use std::env;
use std::path::PathBuf;

use clap::ArgMatches;
use console::style;
use driver::{Choice, Observation, Reports};
use replace_file::Plan;

use super::{stderr, stdout};
use crate::lab::Output;
use crate::report::{Report, profile, source};
use crate::{Entry, Error, Result};

pub struct Inspection {
    pub check: bool,
    pub profile: bool,
    pub page: Option<PathBuf>,
}

impl Inspection {
    pub fn asked_by(options: &ArgMatches) -> Self {
        let page = options.get_one::<PathBuf>("report").cloned();
        Self {
            check: options.get_flag("check") || page.is_some(),
            profile: options.get_flag("profile") || page.is_some(),
            page,
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.check || self.profile
    }

    /// The file for `--report`, checked before any work is done.
    pub fn page_file(&self, plan: &mut Plan) -> Result<Option<Output>> {
        let open = |path| Output::like("report.html", plan, path, "--report");
        self.page.as_deref().map(open).transpose()
    }

    /// The device to use, when the user chose `choice`.
    pub fn device(&self, choice: Choice) -> Result<Choice> {
        match choice {
            _ if !self.is_wanted() => Ok(choice),
            Choice::Auto | Choice::Sim => Ok(Choice::Sim),
            Choice::Gpu(_) => Err(Error::Input(self.on_a_gpu())),
        }
    }

    /// Sets the simulator watching, for these flags and for the lesson's own columns.
    pub fn begin(&self, lesson: &Entry) -> Reports {
        let (check, profile) = (self.check, self.profile || !lesson.counters.is_empty());
        if check || profile {
            driver::observe(Observation { check, profile })
        } else {
            Reports::default()
        }
    }

    /// What follows the results in text: the profile, and word of a clean check.
    pub fn print(&self, report: &Report) -> Result<()> {
        if self.profile {
            stdout::print(format!("\n{}", profile::tables(report)))?;
        }
        if self.check && report.findings().is_empty() {
            stdout::print("\nThe check found nothing.")?;
        }
        Ok(())
    }

    fn on_a_gpu(&self) -> String {
        let mut tools = Vec::new();
        if self.check {
            tools.extend([
                "compute-sanitizer --tool memcheck",
                "compute-sanitizer --tool racecheck",
                "compute-sanitizer --tool initcheck",
                "compute-sanitizer --tool synccheck",
            ]);
        }
        if self.profile {
            // Lessons repeat their launches, and this picks the first of each kernel.
            tools.push("ncu --set full --kernel-id :::1");
        }
        let command = command_without_flags();
        let lines = tools.iter().map(|tool| format!("\n  {tool} {command}"));
        format!(
            "--check, --profile and --report watch the simulator: use them with --device sim.\n\
             On a GPU, NVIDIA's tools from the CUDA toolkit do this job:{}",
            lines.collect::<String>()
        )
    }
}

/// Shows the findings, writes the `page` if it has a file, and gives the command's outcome.
pub fn conclude(
    report: &Report,
    file: Option<Output>,
    page: impl FnOnce() -> String,
) -> Result<()> {
    let colour = console::colors_enabled_stderr();
    for finding in report.findings() {
        let text = sim_report::render(&finding, &source::lookup, colour);
        stderr::note(format!("\n{text}\n"));
    }
    if let Some(file) = file {
        file.write(page().as_bytes())?;
        stderr::note(format!("Wrote {}", style(file).for_stderr().bold()));
    }
    report.conclude()
}

/// This process's command line, as a shell would take it, less the three flags.
fn command_without_flags() -> String {
    let mut arguments = env::args_os().map(|word| word.to_string_lossy().into_owned());
    let mut words = Vec::new();
    while let Some(word) = arguments.next() {
        match word.as_str() {
            "--check" | "--profile" => {}
            "--report" => drop(arguments.next()),
            _ if word.starts_with("--report=") => {}
            _ => words.push(quoted(word)),
        }
    }
    words.join(" ")
}

/// `word` as a shell would take it.
pub fn quoted(word: String) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
