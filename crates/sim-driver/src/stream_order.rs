//! Finds work on two streams that uses the same memory with nothing to order it.
//!
//! Each stream has a vector clock, which events, synchronisations and the default stream's implicit
//! waits carry to other streams. Each launch and copy leaves the span of addresses that it read and
//! wrote. So work that interleaves its elements within one span is reported too, and a pair of copies,
//! having no source line, is not.

use std::collections::HashMap;
use std::ops::Range;

use cuda_api::Handle;
use sim_report::{Finding, Kind, LaunchReport, Site};
use simulator::Intent;

/// How many uses are remembered while the host does not wait for them.
const REMEMBERED: usize = 4096;

/// For each stream, how much of its work is known to have finished.
#[derive(Clone, Default)]
struct Clock(HashMap<Handle, u64>);

impl Clock {
    fn join(&mut self, other: &Self) {
        for (&stream, &step) in &other.0 {
            let known = self.0.entry(stream).or_default();
            *known = step.max(*known);
        }
    }

    fn knows(&self, work: &Queued) -> bool {
        self.0
            .get(&work.stream)
            .is_some_and(|&step| step >= work.step)
    }
}

pub struct Use {
    pub addresses: Range<u64>,
    pub intent: Intent,
    /// The kernel and its first such access; `None` for a copy or a fill.
    pub by: Option<(String, Site)>,
}

struct Queued {
    stream: Handle,
    step: u64,
    used: Use,
}

/// One context's streams. The default stream is [`Handle::NULL`].
#[derive(Default)]
pub struct StreamOrder {
    streams: HashMap<Handle, Clock>,
    events: HashMap<Handle, Clock>,
    host: Clock,
    /// All the work on streams that the default stream waits for.
    blocking: Clock,
    pending: Vec<Queued>,
}

impl StreamOrder {
    /// Queues one piece of work, and reports the kernels that it clashes with.
    pub fn queue(
        &mut self,
        stream: Handle,
        is_blocking: bool,
        uses: Vec<Use>,
    ) -> Vec<LaunchReport> {
        let mut clock = self.streams.remove(&stream).unwrap_or_default();
        clock.join(&self.host);
        if stream == Handle::NULL {
            clock.join(&self.blocking);
        } else if is_blocking && let Some(default) = self.streams.get(&Handle::NULL) {
            clock.join(default);
        }
        let step = clock.0.get(&stream).map_or(1, |step| step + 1);
        clock.0.insert(stream, step);
        if is_blocking {
            self.blocking.join(&clock);
        }

        let unordered = self.pending.iter().filter(|earlier| !clock.knows(earlier));
        let reports = unordered
            .flat_map(|earlier| uses.iter().filter_map(|used| clash(&earlier.used, used)))
            .collect();
        self.streams.insert(stream, clock);
        self.pending
            .extend(uses.into_iter().map(|used| Queued { stream, step, used }));
        self.pending
            .drain(..self.pending.len().saturating_sub(REMEMBERED));
        reports
    }

    pub fn record(&mut self, event: Handle, stream: Handle) {
        self.events.insert(
            event,
            self.streams.get(&stream).cloned().unwrap_or_default(),
        );
    }

    pub fn forget(&mut self, event: Handle) {
        self.events.remove(&event);
    }

    pub fn stream_waits(&mut self, stream: Handle, event: Handle) {
        if let Some(clock) = self.events.get(&event) {
            self.streams.entry(stream).or_default().join(clock);
        }
    }

    /// The host has waited for a stream or an event or, with `None`, for everything.
    pub fn host_waits(&mut self, awaited: Option<Handle>) {
        let clocks = self.streams.iter().chain(&self.events);
        for (_, clock) in
            clocks.filter(|(handle, _)| awaited.is_none_or(|awaited| awaited == **handle))
        {
            self.host.join(clock);
        }
        self.pending.retain(|work| !self.host.knows(work));
    }
}

fn clash(earlier: &Use, later: &Use) -> Option<LaunchReport> {
    let overlap = earlier.addresses.start < later.addresses.end
        && later.addresses.start < earlier.addresses.end;
    let commute = earlier.intent == later.intent && later.intent != Intent::Write;
    if !overlap || commute {
        return None;
    }
    let (own, other) = if later.by.is_some() {
        (later, earlier)
    } else {
        (earlier, later)
    };
    let (kernel, site) = own.by.clone()?;
    let rival = other
        .by
        .as_ref()
        .map_or("a copy or fill".to_owned(), |(kernel, _)| {
            format!("`{kernel}`")
        });
    let finding = Finding {
        kind: Kind::UnorderedStreams,
        message: format!("`{kernel}` uses a buffer that {rival} on another stream {}, and nothing orders the two", other.intent.verb()),
        site,
        earlier: other.by.clone().map(|(_, site)| site),
        help: "record an event on the stream that must go first and have the other wait for it, or use one stream".to_owned(),
        count: 1,
    };
    Some(LaunchReport {
        kernel,
        findings: vec![finding],
        ..LaunchReport::default()
    })
}
