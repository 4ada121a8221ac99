//! `--check`, `--profile` and `--report`: what the simulator is asked to watch for.

use std::env;
use std::path::PathBuf;

use clap::ArgMatches;
use driver::{Choice, Observation};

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

    /// The device to use, when the user chose `choice`.
    pub fn device(&self, choice: Choice) -> Result<Choice> {
        match choice {
            _ if !self.check && !self.profile => Ok(choice),
            Choice::Auto | Choice::Sim => Ok(Choice::Sim),
            Choice::Gpu(_) => Err(Error::Input(self.on_a_gpu())),
        }
    }

    /// Sets the simulator watching, for these flags and for the lesson's own columns.
    pub fn begin(&self, lesson: &Entry) {
        let (check, profile) = (self.check, self.profile || !lesson.counters.is_empty());
        if check || profile {
            driver::observe(Observation { check, profile });
        }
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
