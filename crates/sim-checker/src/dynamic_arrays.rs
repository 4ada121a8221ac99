//! Finds dynamic shared arrays that are taken for separate memory.
//!
//! One may rightly take over from another, or update it. The mistake shows when a word is written
//! through one array, replaced through another before anything has read it, and then read through the
//! first.

use rustc_hash::FxHashMap;
use sim_events::{Access, At, Buffer, Instruction, Intent, LaunchView};
use sim_report::Kind;

use crate::buffers::action;
use crate::findings::{Culprit, Findings, Wording};
use crate::per_block::PerBlock;

struct Word {
    array: u32,
    writer: Culprit,
    is_read: bool,
    /// The other array whose unread value this replaced.
    victim: Option<u32>,
}

pub struct DynamicArrays<'a> {
    launch: &'a dyn LaunchView,
    has_several: bool,
    /// By address.
    words: PerBlock<FxHashMap<u64, Word>>,
}

impl<'a> DynamicArrays<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        let mut arrays = launch
            .code()
            .iter()
            .filter_map(|it: &Instruction| it.dynamic_array);
        let first = arrays.next();
        Self {
            launch,
            has_several: arrays.any(|other| Some(other) != first),
            words: PerBlock::default(),
        }
    }

    /// An access to shared memory.
    #[inline(always)]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        findings: &mut Findings<'_>,
    ) {
        if self.has_several {
            self.follow(at, access, buffer, findings);
        }
    }

    #[inline]
    fn follow(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        findings: &mut Findings<'_>,
    ) {
        let array = self.launch.code_of(at.routine)[at.pc].dynamic_array;
        let words = self.words.of(at.block);
        for lane in at.lanes.lanes() {
            let (start, culprit) = (access.addresses[lane], Culprit::at(at, lane));
            for address in (start..start + u64::from(access.bytes)).step_by(4) {
                match (access.intent, array, words.get_mut(&address)) {
                    (Intent::Read, _, Some(word)) => {
                        word.is_read = true;
                        if array.is_some() && word.victim == array {
                            findings.add(
                                Kind::OverlappingArrays,
                                culprit,
                                Some(word.writer),
                                || wording(action(buffer, Intent::Read, address, access.bytes)),
                            );
                        }
                    }
                    (Intent::Write, Some(array), old) => {
                        let victim = old.filter(|it| !it.is_read && it.array != array);
                        let word = Word {
                            array,
                            writer: culprit,
                            is_read: false,
                            victim: victim.map(|it| it.array),
                        };
                        words.insert(address, word);
                    }
                    _ => drop(words.remove(&address)),
                }
            }
        }
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.words.end(block);
    }
}

#[cold]
fn wording(action: String) -> Wording {
    Wording {
        earlier_action: "replaces that element, through the other array".to_owned(),
        ..Wording::new(
            "two dynamic shared arrays are the same memory",
            action,
            "every `SharedArray::dynamic()`, like every `extern __shared__`, starts at the same address: launch with room for both, and start the second where the first ends",
        )
    }
}
