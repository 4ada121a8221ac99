//! Where the report of each observed launch goes.

use std::collections::HashSet;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cuda_api::status;
use sim_report::estimate::Estimate;
use sim_report::{LaunchReport, Sample};
use sim_stepper::Tracer;
use sim_trace::{Recorder, Recording};

use crate::error::{Error, Result};
use crate::settings::Settings;

/// The reports that a program has asked for. The default is attached to nothing, and stays empty.
#[derive(Clone, Default)]
pub struct Reports(Arc<Mutex<Collected>>);

#[derive(Default)]
struct Collected {
    reports: Vec<LaunchReport>,
    time: Duration,
    are_estimates_paused: bool,
    recorder: Recorder,
    tracer: Tracer,
}

impl Reports {
    pub(crate) fn new(recorder: Recorder, tracer: Tracer) -> Self {
        let reports = Self::default();
        reports.lock().recorder = recorder;
        reports.lock().tracer = tracer;
        reports
    }

    /// What has been recorded since the last call, if recording was asked for.
    pub fn take_recording(&self) -> Recording {
        self.lock().recorder.take()
    }

    fn lock(&self) -> MutexGuard<'_, Collected> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the launches since the last call did: one report for each kernel, in the order of
    /// their first launches.
    pub fn take(&self) -> Vec<LaunchReport> {
        let mut collected = self.lock();
        collected.are_estimates_paused = false;
        let mut reports = std::mem::take(&mut collected.reports);
        for (kernel, trace) in collected.tracer.take() {
            if let Some(report) = reports.iter_mut().find(|it| it.kernel == kernel) {
                report.traces.push(Arc::new(trace));
            }
        }
        reports
    }

    /// How long this computer took to simulate the launches since the last call.
    pub fn take_time(&self) -> Duration {
        std::mem::take(&mut self.lock().time)
    }

    /// Leaves launches out of the estimates, until the reports are next taken.
    pub fn pause_estimates(&self) {
        self.lock().are_estimates_paused = true;
    }

    pub(crate) fn are_estimates_paused(&self) -> bool {
        self.lock().are_estimates_paused
    }

    pub(crate) fn add_time(&self, time: Duration) {
        self.lock().time += time;
    }

    fn add(&self, report: LaunchReport) {
        let reports = &mut self.lock().reports;
        match reports
            .iter_mut()
            .find(|known| known.kernel == report.kernel)
        {
            Some(known) => known.absorb(report),
            None => reports.push(report),
        }
    }
}

/// Gives reports to the file and to the program, or prints them if neither has asked.
#[derive(Default)]
pub struct Courier {
    /// Set once the program has asked for reports.
    pub asked: Option<Reports>,
    /// A loop of launches would otherwise print the same words a thousand times.
    said: HashSet<String>,
}

impl Courier {
    pub fn deliver(&mut self, report: LaunchReport, settings: &Settings) -> Result {
        let line = || serde_json::to_string(&report).unwrap_or_default() + "\n";
        if let Some(path) = &settings.report_file {
            append(path, &line()).map_err(|error| {
                Error::new(
                    status::OPERATING_SYSTEM,
                    format!("cannot write WARPLAB_REPORT, {}: {error}", path.display()),
                )
            })?;
        }
        if let Some(reports) = &self.asked {
            reports.add(report);
        } else if settings.report_file.is_none() || settings.findings_fail {
            let mut text = self.news(&report);
            if settings.observation.profile && settings.report_file.is_none() {
                text += &line();
            }
            // With stderr closed there is nobody to tell.
            let _ = io::stderr().write_all(text.as_bytes());
        }
        Ok(())
    }

    pub fn say_once(&mut self, message: String) {
        if self.said.insert(message.clone()) {
            // With stderr closed there is nobody to tell.
            let _ = writeln!(io::stderr(), "warplab: {message}");
        }
    }

    /// What a report has to say that has not been said.
    fn news(&mut self, report: &LaunchReport) -> String {
        let findings = report.findings.iter().map(|finding| ("", finding));
        let warnings = report.warnings.iter().map(|finding| ("warning: ", finding));
        let mut text = String::new();
        for (level, finding) in findings.chain(warnings) {
            let (kernel, kind, location) = (&report.kernel, finding.kind, &finding.site.location);
            let earlier = finding.earlier.as_ref().map(|site| &site.location);
            if self
                .said
                .insert(format!("{kernel} {kind} {location} {earlier:?}"))
            {
                text += &format!("warplab: {level}{finding}\n");
            }
        }
        if let Some(Estimate {
            card, ms, limit, ..
        }) = &report.estimate
        {
            let line = format!(
                "warplab: `{}` would take an estimated {ms:.4} ms on the {card}. The limit is {limit}\n",
                report.kernel
            );
            text += if self.said.insert(line.clone()) {
                &line
            } else {
                ""
            };
        }
        if let Some(Sample { checked, blocks }) = report.sample
            && self.said.insert(report.kernel.clone())
        {
            text += &format!(
                "warplab: `{}` is too large to check in a second, so {checked} of its {blocks} \
                 blocks were checked. WARPLAB_CHECK=1 checks them all\n",
                report.kernel
            );
        }
        text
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
