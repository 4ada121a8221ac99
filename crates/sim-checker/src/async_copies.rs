//! Finds uses of a `cp.async`'s memory while the copy is in flight.
//!
//! Until its thread has waited for it, nothing may touch the destination or change the source: not
//! even that thread. What other threads do after the wait is for the race detector to judge.

use std::collections::BTreeMap;

use sim_events::{Access, At, Buffer, Intent, Route};
use sim_report::Kind;

use crate::buffers::action;
use crate::findings::{Culprit, Findings, Wording};

/// The most bytes that one lane copies or accesses.
const WIDEST: u64 = 16;

struct Flight {
    by: Culprit,
    bytes: u64,
    is_destination: bool,
    /// A thread may copy from one source several times.
    count: u32,
}

/// By block, address and thread.
#[derive(Default)]
pub struct AsyncCopies(BTreeMap<(u64, u64, u16), Flight>);

impl AsyncCopies {
    #[inline(always)]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        findings: &mut Findings<'_>,
    ) {
        if !self.0.is_empty() || access.route == Route::AsyncCopy {
            self.check_and_record(at, access, buffer, findings);
        }
    }

    #[inline]
    fn check_and_record(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        findings: &mut Findings<'_>,
    ) {
        if !self.0.is_empty() && (buffer.is_shared || access.intent != Intent::Read) {
            self.check(at, access, buffer, findings);
        }
        // The bytes of a partial source are not announced again when it lands.
        if access.route == Route::AsyncCopy && access.bytes > 1 {
            for lane in at.lanes.lanes() {
                let flight = self
                    .0
                    .entry((at.block, access.addresses[lane], at.thread(lane)));
                let new = Flight {
                    by: Culprit::at(at, lane),
                    bytes: access.bytes.into(),
                    is_destination: buffer.is_shared,
                    count: 0,
                };
                flight.or_insert(new).count += 1;
            }
        }
    }

    #[inline]
    fn check(&self, at: &At, access: &Access<'_>, buffer: &Buffer, findings: &mut Findings<'_>) {
        for lane in at.lanes.lanes() {
            let start = access.addresses[lane];
            let end = start + u64::from(access.bytes);
            let near = self
                .0
                .range((at.block, start - start % WIDEST, 0)..(at.block, end, 0));
            let mut overlapping = near.filter(|((_, address, _), it)| address + it.bytes > start);
            if let Some((_, flight)) = overlapping.next() {
                findings.add(Kind::Race, Culprit::at(at, lane), Some(flight.by), || {
                    flight.wording(action(buffer, access.intent, start, access.bytes))
                });
            }
        }
    }

    #[inline]
    pub fn land(&mut self, at: &At, access: &Access<'_>) {
        for lane in at.lanes.lanes() {
            let key = (at.block, access.addresses[lane], at.thread(lane));
            match self.0.get_mut(&key) {
                Some(flight) if flight.count > 1 => flight.count -= 1,
                _ => drop(self.0.remove(&key)),
            }
        }
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.0.retain(|&(owner, ..), _| owner != block);
    }
}

impl Flight {
    #[cold]
    fn wording(&self, action: String) -> Wording {
        let (part, way) = match self.is_destination {
            true => ("destination of an asynchronous copy is used", "to"),
            false => ("source of an asynchronous copy is changed", "from"),
        };
        Wording {
            earlier_action: format!("starts a copy {way} there, and has not waited for it"),
            ..Wording::new(
                format!("the {part} before the wait"),
                action,
                "the thread that starts a copy must commit it and wait for its group first, and a barrier is no such wait. Other threads then need a barrier after that wait",
            )
        }
    }
}
