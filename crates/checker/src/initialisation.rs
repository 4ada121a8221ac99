//! Finds reads of global or shared memory that nothing has written.
//!
//! A word counts as written once any byte of it that the read covers is, so that padding inside a
//! word is no finding. Memory that the host can write directly always counts as written.

use std::collections::HashMap;

use sim_events::{Access, At, Buffer, Intent, Written};
use sim_report::Kind;

use crate::buffers::action;
use crate::findings::{Culprit, Findings, Wording};

#[derive(Default)]
pub struct Initialisation {
    /// By block, then by the variable's start.
    shared: HashMap<u64, HashMap<u64, Written>>,
}

impl Initialisation {
    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.shared.remove(&block);
    }

    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        findings: &mut Findings<'_>,
    ) {
        let written = match buffer.is_shared {
            false => buffer.written.as_deref(),
            true => Some(
                &*self
                    .shared
                    .entry(at.block)
                    .or_default()
                    .entry(buffer.start)
                    .or_insert_with(|| Written::nothing(buffer.bytes)),
            ),
        };
        let Some(written) = written else { return };
        let (bytes, unit) = (u64::from(access.bytes), u64::from(access.bytes.min(4)));
        for lane in at.lanes.lanes() {
            let start = buffer.offset_of(access.addresses[lane]);
            if access.intent != Intent::Write
                && let Some(offset) = (0..bytes.div_ceil(4))
                    .map(|word| start + 4 * word)
                    .find(|&offset| !written.any(offset, unit))
            {
                let (space, help) = match buffer.is_shared {
                    true => (
                        "shared",
                        "shared memory starts with whatever was left in it: write every element that is read, then have a barrier",
                    ),
                    false => (
                        "global",
                        "a new buffer holds whatever was left in it: copy into it, or clear it, before the launch",
                    ),
                };
                let culprit = Culprit {
                    block: at.block,
                    thread: at.thread(lane),
                    origin: at.origin,
                };
                findings.add(Kind::Uninitialized, culprit, None, || {
                    Wording::new(
                        format!("read of uninitialised {space} memory"),
                        action(buffer, access.intent, offset),
                        help,
                    )
                });
            }
            if access.intent != Intent::Read {
                written.mark(start, bytes);
            }
        }
    }
}
