//! Finds reads of global or shared memory that nothing has written.
//!
//! A word counts as written once any byte of it that the read covers is, so that padding inside a
//! word is no finding. Memory that the host can write directly always counts as written.

use sim_events::{Access, At, Intent, Written};
use sim_report::Kind;

use crate::buffers::{Touched, action};
use crate::findings::{Culprit, Findings, Wording};
use crate::per_block::PerBlock;

#[derive(Default)]
pub struct Initialisation {
    /// By the buffer's number.
    shared: PerBlock<Vec<Option<SharedArray>>>,
}

struct SharedArray {
    written: Written,
    /// Once this is 0, no access needs to be looked at.
    words_to_fill: u64,
}

impl Initialisation {
    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.shared.end(block);
    }

    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        Touched { buffer, number }: &Touched,
        findings: &mut Findings<'_>,
    ) {
        let (written, mut words_to_fill) = if buffer.is_shared {
            let arrays = self.shared.of(at.block);
            if arrays.len() <= *number {
                arrays.resize_with(number + 1, || None);
            }
            let array = arrays[*number].get_or_insert_with(|| SharedArray {
                written: Written::nothing(buffer.bytes),
                words_to_fill: buffer.bytes.div_ceil(4),
            });
            if array.words_to_fill == 0 {
                return;
            }
            (&array.written, Some(&mut array.words_to_fill))
        } else if let Some(written) = &buffer.written {
            (&**written, None)
        } else {
            return;
        };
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
                if let Some(words_to_fill) = &mut words_to_fill {
                    let words = (0..bytes / 4).map(|word| start + 4 * word);
                    **words_to_fill -= words.filter(|&word| !written.any(word, 4)).count() as u64;
                }
                written.mark(start, bytes);
            }
        }
    }
}
