//! The part of each buffer that a launch reads and writes, so that the driver can check its streams.

use std::collections::BTreeMap;
use std::ops::Range;

use sim_events::{Access, At, Buffer, Footprint, Intent, Region};

use crate::buffers::{Buffers, action};
use crate::findings::{Culprit, Findings};

struct Touches {
    /// A bit for each byte, from the multiple of 64 below the buffer. The system commits only the
    /// pages that are used.
    touched: Vec<u64>,
    /// Those of its words that may have a bit set.
    used: Range<usize>,
    first: Culprit,
    first_address: u64,
    first_bytes: u32,
}

/// By the buffer's start and the intent.
#[derive(Default)]
pub struct Footprints(BTreeMap<(u64, Intent), Touches>);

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
        let word_of = |address: u64| (address / 64 - buffer.start / 64) as usize;
        let touches = self
            .0
            .entry((buffer.start, access.intent))
            .or_insert_with(|| Touches {
                touched: vec![0; word_of(buffer.start + buffer.bytes) + 1],
                used: word_of(start)..word_of(start),
                first,
                first_address: start,
                first_bytes: access.bytes,
            });
        // An access is aligned, so it lies within one word.
        let bits = (1 << access.bytes) - 1;
        for address in at.lanes.lanes().map(|lane| access.addresses[lane]) {
            let word = word_of(address);
            touches.touched[word] |= bits << (address % 64);
            touches.used = touches.used.start.min(word)..touches.used.end.max(word + 1);
        }
    }

    #[inline]
    pub fn finish(self, buffers: &Buffers<'_>, findings: &Findings<'_>) -> Vec<Footprint> {
        let footprint = |((start, intent), touches): ((u64, Intent), Touches)| {
            let action = action(
                buffers.starting_at(start),
                intent,
                touches.first_address,
                touches.first_bytes,
            );
            let runs = |word: usize| runs(touches.touched[word], 64 * (start / 64 + word as u64));
            Footprint {
                region: Region::of(touches.used.clone().flat_map(runs)),
                intent,
                site: findings.site(touches.first, action),
            }
        };
        self.0.into_iter().map(footprint).collect()
    }
}

/// The runs of set bits, as the addresses that they stand for.
#[inline]
fn runs(mut bits: u64, base: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros())?;
        let end = start + (bits >> start).trailing_ones();
        bits &= u64::MAX.unbounded_shl(end);
        Some(base + u64::from(start)..base + u64::from(end))
    })
}
