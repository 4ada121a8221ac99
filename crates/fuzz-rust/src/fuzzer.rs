//! Builds and launches modules, and narrows each failure to its function.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result};

use crate::{Finding, Function, Module};

/// Where the work is done.
pub struct Fuzzer {
    /// This crate's program, which performs each [`Task`](crate::worker::Task).
    pub program: PathBuf,
    /// `sim`, `gpu` or `gpu:N`.
    pub device: String,
}

/// A GPU or a part of the toolchain is missing, so nothing can be said of any function.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Missing(String);

impl Missing {
    pub const EXIT_STATUS: u8 = 3;
}

/// A module's findings, or why none of it could run.
type Outcome = std::result::Result<Vec<Finding>, String>;

impl Fuzzer {
    /// Builds `functions` as kernels, and compares what they return with what is expected. The
    /// modules that build and load stay in `folder`.
    pub fn test(&self, functions: &[Function], folder: &Path) -> Result<Vec<Finding>> {
        let module = Module::write(folder, functions)?;
        let built = self.perform(self.task("build").arg(module.source()))?;
        let outcome = if built.status.success() {
            self.launch(&module, functions)?
        } else {
            Err(failure("does not build", &built))
        };
        outcome.or_else(|problem| {
            module.remove()?;
            self.narrow(functions, folder, problem)
        })
    }

    /// Launches a module that was kept. This needs no compiler, so it cannot narrow a failure to load.
    pub fn replay(&self, module: &Module, functions: &[Function]) -> Result<Vec<Finding>> {
        let outcome = self.launch(module, functions)?;
        Ok(outcome.unwrap_or_else(|problem| vec![Finding::new(functions, problem)]))
    }

    /// Tests each half of a module that failed as a whole.
    fn narrow(
        &self,
        functions: &[Function],
        folder: &Path,
        problem: String,
    ) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        if functions.len() > 1 {
            for half in functions.chunks(functions.len().div_ceil(2)) {
                findings.extend(self.test(half, folder)?);
            }
        }
        if findings.is_empty() {
            findings.push(Finding::new(functions, problem));
        }
        Ok(findings)
    }

    fn launch(&self, module: &Module, functions: &[Function]) -> Result<Outcome> {
        let mut findings = Vec::new();
        let mut next = 0;
        while next < functions.len() {
            let launched =
                self.perform(self.task("launch").arg(&module.ptx).arg(next.to_string()))?;
            let report = String::from_utf8_lossy(&launched.stdout);
            let mut lines = report.lines();
            if lines.next().is_none() {
                return Ok(Err(failure("does not load", &launched)));
            }
            let mut problems = lines
                .map(serde_json::from_str)
                .collect::<serde_json::Result<Vec<Option<String>>>>()?;
            // The process ended in the first function that it did not report on.
            if next + problems.len() < functions.len() {
                problems.push(Some(failure("does not finish", &launched)));
            }
            for problem in problems {
                findings
                    .extend(problem.map(|problem| Finding::new(&functions[next..=next], problem)));
                next += 1;
            }
        }
        Ok(Ok(findings))
    }

    fn task(&self, name: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--device", &self.device, name]);
        command
    }

    fn perform(&self, task: &mut Command) -> Result<Output> {
        let output = task
            .output()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        if output.status.code() == Some(Missing::EXIT_STATUS.into()) {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(Missing(message.trim().trim_start_matches("error: ").to_owned()).into());
        }
        Ok(output)
    }
}

fn failure(what: &str, output: &Output) -> String {
    format!(
        "{what} ({}):\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    )
}
