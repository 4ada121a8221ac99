//! Finds data races: two threads' accesses to one byte, at least one of them a write and not both
//! atomic, that [`Order`] does not put one before the other.
//!
//! As in ThreadSanitizer (Serebryany and Iskhodzhanov, 2009), each word remembers a few of its
//! latest accesses, and a new access is compared with those. A race with an access that has been
//! forgotten goes unseen; reads are forgotten first. In global memory, `volatile` counts as atomic.

use std::collections::HashMap;

use sim_events::{Access, At, Buffer, Intent, Mask, Origin, Semantics};
use sim_report::Kind;

use crate::buffers::action;
use crate::findings::{Culprit, Findings, Wording};
use crate::order::{Order, Stamp, Time};

const REMEMBERED: usize = 4;
const WORDS_PER_PAGE: usize = 256;

/// One access to one word, in 12 bytes. The default touches no byte.
#[derive(Clone, Copy, Default)]
struct Record {
    block: u32,
    time: Time,
    /// From the low bits up: the word's four bytes, `WRITES`, `ATOMIC`, and the thread.
    packed: u16,
    /// An index into [`Races::origins`].
    origin: u16,
}

const BYTES: u16 = 0xf;
const WRITES: u16 = 1 << 4;
const ATOMIC: u16 = 1 << 5;
const THREAD_SHIFT: u32 = 6;

impl Record {
    #[inline]
    fn has(self, flags: u16) -> bool {
        self.packed & flags != 0
    }

    #[inline]
    fn thread(self) -> u16 {
        self.packed >> THREAD_SHIFT
    }

    #[inline]
    fn conflicts_with(self, other: Self) -> bool {
        let both = self.packed & other.packed;
        both & BYTES != 0 && both & ATOMIC == 0 && (self.has(WRITES) || other.has(WRITES))
    }

    /// Whether whatever would conflict with `other` conflicts with this too.
    #[inline]
    fn covers(self, other: Self) -> bool {
        other.packed & !self.packed & (BYTES | WRITES) == 0
            && self.packed & !other.packed & ATOMIC == 0
    }

    /// How much is lost by forgetting it. Redundant records go even before free places are used.
    #[inline(always)]
    fn worth(self, is_redundant: bool) -> u8 {
        match (self.has(BYTES), is_redundant) {
            (false, _) => 1,
            (true, true) => 0,
            (true, false) => 2 + u8::from(self.has(WRITES)) * (2 - u8::from(self.has(ATOMIC))),
        }
    }

    #[inline]
    fn stamp(self) -> Stamp {
        Stamp {
            block: self.block.into(),
            thread: self.thread(),
            time: self.time,
        }
    }

    #[inline]
    fn intent(self) -> Intent {
        if self.has(WRITES) {
            Intent::Write
        } else {
            Intent::Read
        }
    }
}

type Word = [Record; REMEMBERED];

/// A buffer's words, in pages that are made when first touched.
type Shadow = Vec<Option<Box<[Word]>>>;

#[derive(Default)]
pub struct Races {
    /// By the buffer's start, and its block if it is shared.
    shadows: HashMap<(u64, Option<u64>), Shadow>,
    shared_starts: Vec<u64>,
    origins: Vec<Origin>,
    origin_indices: HashMap<Origin, u16>,
}

impl Races {
    #[inline]
    pub fn end_block(&mut self, block: u64) {
        for &start in &self.shared_starts {
            self.shadows.remove(&(start, Some(block)));
        }
    }

    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        order: &mut Order,
        findings: &mut Findings<'_>,
    ) {
        let owner = buffer.is_shared.then_some(at.block);
        let synchronises = access.semantics != Semantics::Weak;
        order.start(at.block);
        if matches!(
            access.semantics,
            Semantics::Release | Semantics::AcquireRelease
        ) {
            order.fence(at.block, true);
        }
        if synchronises && access.intent != Intent::Write {
            at.lanes.lanes().for_each(|lane| {
                order.acquire(at.block, at.thread(lane), (access.addresses[lane], owner))
            });
        }
        self.compare(at, access, buffer, order, findings);
        if synchronises && access.intent != Intent::Read {
            at.lanes.lanes().for_each(|lane| {
                order.release(at.block, at.thread(lane), (access.addresses[lane], owner))
            });
        }
    }

    #[inline]
    fn compare(
        &mut self,
        at: &At,
        access: &Access<'_>,
        buffer: &Buffer,
        order: &Order,
        findings: &mut Findings<'_>,
    ) {
        let origins = &mut self.origins;
        let origin = *self.origin_indices.entry(at.origin).or_insert_with(|| {
            origins.push(at.origin);
            (origins.len() - 1).min(u16::MAX.into()) as u16
        });
        if buffer.is_shared && !self.shared_starts.contains(&buffer.start) {
            self.shared_starts.push(buffer.start);
        }
        let words = buffer.bytes.div_ceil(4) as usize;
        let key = (buffer.start, buffer.is_shared.then_some(at.block));
        let shadow = self
            .shadows
            .entry(key)
            .or_insert_with(|| vec![None; words.div_ceil(WORDS_PER_PAGE)]);

        // Volatile shared memory is the old way to count on lockstep, so it earns no trust.
        let is_atomic = access.semantics != Semantics::Weak
            && !(access.semantics == Semantics::Volatile && buffer.is_shared);
        let flags = if access.intent == Intent::Read {
            0
        } else {
            WRITES
        } | if is_atomic { ATOMIC } else { 0 };
        let clock = order.clock(at.block);
        let is_shared_read = access.intent == Intent::Read && buffer.is_shared;
        let lanes = if is_shared_read && clock.is_uniform() {
            thinned(at.lanes, access)
        } else {
            at.lanes
        };
        for lane in lanes.lanes() {
            let (thread, offset) = (
                at.thread(lane),
                buffer.offset_of(access.addresses[lane]) as usize,
            );
            let bytes = ((1 << access.bytes.min(4)) - 1) << (offset % 4) & BYTES;
            let new = Record {
                block: at.block as u32,
                time: clock.now,
                packed: thread << THREAD_SHIFT | flags | bytes,
                origin,
            };
            let is_before =
                |old: Record| old.block == new.block && clock.knows(thread, old.thread(), old.time);
            let mut rival = None;
            for index in offset / 4..(offset + access.bytes as usize).div_ceil(4) {
                let page = shadow[index / WORDS_PER_PAGE]
                    .get_or_insert_with(|| vec![Word::default(); WORDS_PER_PAGE.min(words)].into());
                let word = &mut page[index % WORDS_PER_PAGE];
                let (mut slot, mut least_worth) = (0, u8::MAX);
                for step in 0..REMEMBERED {
                    // Starting by thread keeps a variety of readers.
                    let candidate = (step + thread as usize) % REMEMBERED;
                    let old = word[candidate];
                    let is_before = is_before(old);
                    if new.conflicts_with(old)
                        && !is_before
                        && rival.is_none()
                        && !order.is_published(old.stamp(), at.block, thread)
                    {
                        rival = Some((
                            old,
                            4 * index + (old.packed & bytes).trailing_zeros() as usize,
                        ));
                    }
                    let worth = old.worth(is_before && new.covers(old));
                    if worth < least_worth {
                        (slot, least_worth) = (candidate, worth);
                    }
                }
                word[slot] = new;
            }
            if let Some((old, offset)) = rival {
                let earlier = Culprit {
                    block: old.block.into(),
                    thread: old.thread(),
                    origin: origins[old.origin as usize],
                };
                let later = Culprit {
                    block: at.block,
                    thread,
                    origin: at.origin,
                };
                findings.add(Kind::Race, later, Some(earlier), || {
                    wording(
                        buffer,
                        offset as u64,
                        [(earlier, old.intent()), (later, access.intent)],
                    )
                });
            }
        }
    }
}

/// Of a run of lanes that read one address, the first two and the last can stand for all: a word
/// remembers no more, and at most one of them is the thread that they might race with.
#[inline]
fn thinned(lanes: Mask, access: &Access<'_>) -> Mask {
    let inner = lanes & Mask(lanes.0 << 1) & Mask(lanes.0 << 2) & Mask(lanes.0 >> 1);
    lanes
        - inner.filter(|lane| {
            access.addresses[lane - 2..=lane + 1]
                .iter()
                .all(|&address| address == access.addresses[lane])
        })
}

#[cold]
fn wording(
    buffer: &Buffer,
    offset: u64,
    [(earlier, earlier_intent), (later, intent)]: [(Culprit, Intent); 2],
) -> Wording {
    let (between, help) = if earlier.block != later.block {
        (
            "blocks",
            "blocks run in any order, and no barrier joins them: give each its own memory, use an atomic, or start a second launch",
        )
    } else if earlier.thread / 32 != later.thread / 32 {
        (
            "warps",
            "put a barrier between the two accesses or, for a counter, use an atomic",
        )
    } else {
        (
            "the lanes of one warp",
            "lanes need not run in step: put a barrier or a warp sync between the two accesses or, for a counter, use an atomic",
        )
    };
    let message = format!(
        "data race in {} memory, between {between}",
        if buffer.is_shared { "shared" } else { "global" }
    );
    Wording {
        earlier_action: action(buffer, earlier_intent, offset),
        ..Wording::new(message, action(buffer, intent, offset), help)
    }
}
