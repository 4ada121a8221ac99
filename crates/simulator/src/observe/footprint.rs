//! The part of each buffer that a launch reads and writes, so that the driver can check its streams.

use std::collections::BTreeMap;
use std::ops::Range;

use sim_report::Site;

use super::buffers::{Buffer, Buffers};
use super::findings::{Culprit, Findings};
use super::{Access, At, Intent};

#[derive(Debug, Clone)]
pub struct Footprint {
    /// From the lowest address touched to just past the highest.
    pub addresses: Range<u64>,
    pub intent: Intent,
    /// The first such access.
    pub site: Site,
}

struct Span {
    addresses: Range<u64>,
    first: Culprit,
    first_offset: u64,
}

/// By the buffer's start and the intent.
#[derive(Default)]
pub struct Footprints(BTreeMap<(u64, Intent), Span>);

impl Footprints {
    pub fn access(&mut self, at: &At, access: &Access<'_>, buffer: &Buffer) {
        if buffer.is_shared() {
            return;
        }
        let lane = at.lanes.first();
        let start = access.addresses[lane];
        let first = Culprit {
            block: at.block,
            thread: at.thread(lane),
            origin: at.origin,
        };
        let span = self.0.entry((buffer.start, access.intent)).or_insert(Span {
            addresses: start..start,
            first,
            first_offset: buffer.offset_of(start),
        });
        for address in at.lanes.lanes().map(|lane| access.addresses[lane]) {
            span.addresses = span.addresses.start.min(address)
                ..span.addresses.end.max(address + u64::from(access.bytes));
        }
    }

    pub fn finish(self, buffers: &Buffers<'_>, findings: &Findings<'_>) -> Vec<Footprint> {
        let footprint = |((start, intent), span): ((u64, Intent), Span)| {
            let action = buffers.starting_at(start).action(intent, span.first_offset);
            Footprint {
                addresses: span.addresses,
                intent,
                site: findings.site(span.first, action),
            }
        };
        self.0.into_iter().map(footprint).collect()
    }
}
