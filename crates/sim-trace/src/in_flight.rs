//! The shared memory that asynchronous copies are on their way to.
//!
//! A copy's write is announced when the copy starts, but a read does not see it until it has landed.

use fnv::FnvHashMap;
use sim_events::{Access, At, Event, Intent, Job, Mask, Queue, Route, Space};

#[derive(Default)]
pub struct InFlight {
    /// By block and word. A bulk copy has a job, and a `cp.async` has none.
    words: FnvHashMap<(u64, u64), Option<Job>>,
    /// The latest to start, whose accesses follow it at once.
    job: Option<Job>,
}

fn words(at: &At, access: &Access<'_>, lane: usize) -> impl Iterator<Item = (u64, u64)> + use<> {
    let (block, start) = (at.block, access.addresses[lane]);
    (start / 4..(start + u64::from(access.bytes)).div_ceil(4)).map(move |word| (block, word))
}

fn writes_shared(access: &Access<'_>) -> bool {
    access.space == Space::Shared && access.intent == Intent::Write
}

impl InFlight {
    pub fn hear(&mut self, at: &At, event: &Event<'_>) {
        match *event {
            Event::Start(job) => self.job = Some(job),
            Event::Access(ref access) if writes_shared(access) => {
                let job = match access.route {
                    Route::Bulk | Route::Fill => self.job,
                    Route::AsyncCopy => None,
                    _ => return,
                };
                let targets = at.lanes.lanes().flat_map(|lane| words(at, access, lane));
                self.words.extend(targets.map(|word| (word, job)));
            }
            Event::Landing(ref access) if writes_shared(access) => {
                for word in at.lanes.lanes().flat_map(|lane| words(at, access, lane)) {
                    self.words.remove(&word);
                }
            }
            Event::PhaseEnd { mbarrier, landed } => {
                let is_done =
                    |it: Job| it.queue == Queue::Mbarrier(mbarrier) && it.number <= landed;
                (self.words).retain(|word, job| word.0 != at.block || !job.is_some_and(is_done));
            }
            Event::BlockEnd => self.words.retain(|word, _| word.0 != at.block),
            _ => {}
        }
    }

    /// The lanes that read where a copy has yet to land.
    pub fn early_lanes(&self, at: &At, access: &Access<'_>) -> Mask {
        if self.words.is_empty() || access.space != Space::Shared || access.intent != Intent::Read {
            return Mask::NONE;
        }
        (at.lanes).filter(|lane| words(at, access, lane).any(|it| self.words.contains_key(&it)))
    }
}
