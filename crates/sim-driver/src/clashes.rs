//! Finds work on two streams, or two branches of a graph, that uses the same memory with nothing to
//! order it.
//!
//! Each launch and copy leaves the addresses that it read and wrote. A pair of copies, having no
//! source line, is not reported.

use sim_report::{Finding, Kind, LaunchReport, Site};
use simulator::{Intent, Region};

use crate::stream_order::{Clock, Position, Step};

/// How many uses are remembered while the host does not wait for them.
const REMEMBERED: usize = 4096;

pub struct Use {
    pub region: Region,
    pub intent: Intent,
    pub by: User,
}

#[derive(Clone)]
pub enum User {
    /// Its name, and its first such access.
    Kernel(String, Site),
    Copy,
    /// The call returns before the bytes have arrived, though it looks synchronous.
    PageableUpload,
    Free,
}

#[derive(Default)]
pub struct Clashes(Vec<(Step, Use)>);

impl Clashes {
    /// Notes work that has run, and reports the kernels that it clashes with.
    pub fn add(&mut self, position: &Position, uses: Vec<Use>) -> Vec<LaunchReport> {
        let unordered = self
            .0
            .iter()
            .filter(|(step, _)| !position.clock.knows(*step));
        let reports = unordered
            .flat_map(|(_, earlier)| uses.iter().filter_map(|used| clash(earlier, used)))
            .collect();
        self.0
            .extend(uses.into_iter().map(|used| (position.step, used)));
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED));
        reports
    }

    /// All work from now on comes after what is `finished`.
    pub fn forget(&mut self, finished: &Clock) {
        self.0.retain(|(step, _)| !finished.knows(*step));
    }
}

fn clash(earlier: &Use, later: &Use) -> Option<LaunchReport> {
    let commute = earlier.intent == later.intent && later.intent != Intent::Write;
    if commute || !earlier.region.overlaps(&later.region) {
        return None;
    }
    let (((User::Kernel(kernel, site), _), other) | (other, (User::Kernel(kernel, site), _))) =
        ((&later.by, later.intent), (&earlier.by, earlier.intent))
    else {
        return None;
    };
    let mut help = "record an event on the stream that must go first and have the other wait for it, or use one stream";
    let (verb, mut rival_site) = (other.1.verb(), None);
    let rival = match other.0 {
        User::Kernel(rival, site) => {
            rival_site = Some(site.clone());
            format!("`{rival}` on another stream {verb}")
        }
        User::Copy => format!("a copy or fill on another stream {verb}"),
        User::Free => "another stream frees".to_owned(),
        User::PageableUpload => {
            help = "a copy from pageable memory can return before its bytes arrive, and a non-blocking stream does not wait for them: synchronise the context after the copy, or use a blocking stream (`StreamFlags::DEFAULT`)";
            format!("an upload on the default stream {verb}")
        }
    };
    let finding = Finding {
        kind: Kind::UnorderedStreams,
        message: format!("`{kernel}` uses a buffer that {rival}, and nothing orders the two"),
        site: site.clone(),
        earlier: rival_site,
        help: help.to_owned(),
        count: 1,
    };
    Some(LaunchReport {
        kernel: kernel.clone(),
        findings: vec![finding],
        ..LaunchReport::default()
    })
}
