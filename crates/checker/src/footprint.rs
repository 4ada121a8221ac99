//! The part of each buffer that a launch reads and writes, so that the driver can check its streams.

use std::collections::BTreeMap;
use std::ops::Range;

use sim_events::{Access, At, Buffer, Footprint, Intent, common_divisor};

use crate::buffers::{Buffers, action};
use crate::findings::{Culprit, Findings};

struct Span {
    addresses: Range<u64>,
    stride: u64,
    width: u64,
    first: Culprit,
    first_offset: u64,
}

/// By the buffer's start and the intent.
#[derive(Default)]
pub struct Footprints(BTreeMap<(u64, Intent), Span>);

impl Footprints {
    #[inline]
    pub fn access(&mut self, at: &At, access: &Access<'_>, buffer: &Buffer) {
        if buffer.is_shared {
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
            stride: 0,
            width: 0,
            first,
            first_offset: buffer.offset_of(start),
        });
        span.width = span.width.max(access.bytes.into());
        // Once the accesses can adjoin, the stride has nothing more to tell.
        if span.stride == 0 || span.stride > span.width {
            for address in at.lanes.lanes().map(|lane| access.addresses[lane]) {
                span.stride = common_divisor(address.abs_diff(span.addresses.start), span.stride);
            }
        }
        for address in at.lanes.lanes().map(|lane| access.addresses[lane]) {
            span.addresses = span.addresses.start.min(address)
                ..span.addresses.end.max(address + u64::from(access.bytes));
        }
    }

    #[inline]
    pub fn finish(self, buffers: &Buffers<'_>, findings: &Findings<'_>) -> Vec<Footprint> {
        let footprint = |((start, intent), span): ((u64, Intent), Span)| {
            let action = action(buffers.starting_at(start), intent, span.first_offset);
            Footprint {
                addresses: span.addresses,
                stride: span.stride,
                width: span.width,
                intent,
                site: findings.site(span.first, action),
            }
        };
        self.0.into_iter().map(footprint).collect()
    }
}
