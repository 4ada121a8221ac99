//! Checking and profiling: what is switched on, and where the reports go.

use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cuda_api::{Handle, status};
use sim_report::LaunchReport;
use simulator::Observation;

use crate::error::{Error, Result};
use crate::state::Driver;
use crate::stream_order::Use;

#[derive(Default)]
pub struct Reports {
    pub observation: Observation,
    /// Whether the program asked for them itself, and so will come to take them.
    pub are_collected: bool,
    /// By kernel, in the order of their first launches.
    pub collected: Vec<LaunchReport>,
    file: Option<PathBuf>,
}

impl Reports {
    /// Follows `WARPLAB_CHECK`, `WARPLAB_PROFILE` and `WARPLAB_REPORT`.
    pub fn from_env() -> Self {
        let value = |variable: &str| env::var_os(variable).filter(|value| !value.is_empty());
        let is_on = |variable: &str| value(variable).is_some_and(|value| value != "0");
        let observation = Observation {
            check: is_on("WARPLAB_CHECK"),
            profile: is_on("WARPLAB_PROFILE"),
        };
        Self {
            observation,
            file: value("WARPLAB_REPORT").map(PathBuf::from),
            ..Self::default()
        }
    }

    pub fn add(&mut self, report: LaunchReport) -> Result {
        let line = || serde_json::to_string(&report).unwrap_or_default() + "\n";
        if let Some(path) = &self.file {
            append(path, &line()).map_err(|error| {
                Error::new(
                    status::OPERATING_SYSTEM,
                    format!("cannot write WARPLAB_REPORT, {}: {error}", path.display()),
                )
            })?;
        } else if !self.are_collected {
            let findings = report
                .findings
                .iter()
                .map(|finding| format!("warplab: {finding}\n"));
            let text: String = findings
                .chain(self.observation.profile.then(line))
                .collect();
            // With stderr closed there is nobody to tell.
            let _ = io::stderr().write_all(text.as_bytes());
        }
        if self.are_collected {
            match self
                .collected
                .iter_mut()
                .find(|known| known.kernel == report.kernel)
            {
                Some(known) => known.absorb(report),
                None => self.collected.push(report),
            }
        }
        Ok(())
    }
}

/// Adds `line` to a file of reports, and to no other kind of file.
fn append(path: &Path, line: &str) -> io::Result<()> {
    const START: &[u8] = br#"{"kernel":"#;
    let mut start = Vec::new();
    if path.is_file() {
        File::open(path)?
            .take(START.len() as u64)
            .read_to_end(&mut start)?;
    }
    if !START.starts_with(&start) {
        return Err(io::Error::other("it holds something other than reports"));
    }
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    file.write_all(line.as_bytes())
}

impl Driver {
    /// Puts work in its stream's order, and gives a report for each clash with another stream.
    pub fn queue(&mut self, stream: Handle, uses: Vec<Use>) -> Result<Vec<LaunchReport>> {
        if !self.reports.observation.check {
            return Ok(Vec::new());
        }
        let (context, is_blocking) = (self.context_of_stream(stream)?, self.is_blocking(stream)?);
        Ok(self.context_of(context)?.order.queue(
            crate::calls::canonical(stream),
            is_blocking,
            uses,
        ))
    }
}
