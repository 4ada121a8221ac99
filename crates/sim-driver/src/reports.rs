//! Where the report of each observed launch goes.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cuda_api::status;
use sim_report::LaunchReport;

use crate::error::{Error, Result};
use crate::settings::Settings;

/// The reports that a program has asked for. The default is attached to nothing, and stays empty.
#[derive(Clone, Default)]
pub struct Reports(Arc<Mutex<Vec<LaunchReport>>>);

impl Reports {
    fn lock(&self) -> MutexGuard<'_, Vec<LaunchReport>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the launches since the last call did: one report for each kernel, in the order of
    /// their first launches.
    pub fn take(&self) -> Vec<LaunchReport> {
        std::mem::take(&mut self.lock())
    }

    fn add(&self, report: LaunchReport) {
        let mut reports = self.lock();
        match reports
            .iter_mut()
            .find(|known| known.kernel == report.kernel)
        {
            Some(known) => known.absorb(report),
            None => reports.push(report),
        }
    }
}

/// Gives a report to the file and to the program, or prints it if neither has asked.
pub fn deliver(report: LaunchReport, settings: &Settings, asked: Option<&Reports>) -> Result {
    let line = || serde_json::to_string(&report).unwrap_or_default() + "\n";
    if let Some(path) = &settings.report_file {
        append(path, &line()).map_err(|error| {
            Error::new(
                status::OPERATING_SYSTEM,
                format!("cannot write WARPLAB_REPORT, {}: {error}", path.display()),
            )
        })?;
    } else if asked.is_none() {
        let findings = report
            .findings
            .iter()
            .map(|finding| format!("warplab: {finding}\n"));
        let text: String = findings
            .chain(settings.observation.profile.then(line))
            .collect();
        // With stderr closed there is nobody to tell.
        let _ = io::stderr().write_all(text.as_bytes());
    }
    if let Some(reports) = asked {
        reports.add(report);
    }
    Ok(())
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
