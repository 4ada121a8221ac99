//! Finds uses of the memory of a bulk copy or a `wgmma` by threads that cannot know it to be complete.
//!
//! The race detector takes a job's accesses for its thread's, made as it starts, and so judges them
//! against what came before. This judges what comes after. A job is complete for a thread that has
//! waited for it, or that the memory model orders after one which has. It also finds ordinary writes
//! that a job reads with no proxy fence between. Those of a `cp.async` need only their wait: neither
//! CUTLASS nor Triton fences them.
//!
//! It does not follow the global source of a load, or a store's destination beyond its own block.

use rustc_hash::FxHashMap;
use sim_events::{Access, At, Intent, Job, Mask, PerLane, Queue, Route};
use sim_memory_model::{Detector, Moment};
use sim_report::Kind;

use crate::buffers::{Touched, action};
use crate::findings::{Culprit, Findings, Wording};
use crate::per_block::PerBlock;
use crate::race::{channel, warp};

/// Jobs reach memory in aligned pieces of this size, and no access is wider.
const CHUNK_BYTES: u64 = 16;

#[derive(Default)]
pub struct Jobs(PerBlock<Block>);

#[derive(Default)]
struct Block {
    ledger: Ledger,
    /// Those of the latest job to start, as a reader of shared memory and as a writer.
    reader: usize,
    writer: usize,
    /// By the buffer's number.
    shared: Vec<Vec<Chunk>>,
    /// The latest store to each chunk of global memory, and whether it is a reduction.
    global: FxHashMap<u64, (usize, bool)>,
}

#[derive(Clone, Default)]
struct Chunk {
    writer: Option<usize>,
    /// The latest of each queue, since the last write.
    readers: Vec<usize>,
    /// The last write, if that was an ordinary one and is not known to have been fenced.
    unfenced: Option<(Moment, Culprit)>,
}

/// A block's jobs, and who has seen them complete.
#[derive(Default)]
struct Ledger {
    jobs: Vec<Entry>,
    /// By queue and its owner: how far it was complete, and for which lanes when.
    waits: FxHashMap<(Queue, u64), Vec<(u64, Moment)>>,
}

struct Entry {
    by: Culprit,
    queue: (Queue, u64),
    number: u64,
    /// The waits on its queue that came before it.
    earlier_waits: usize,
    /// For each warp, the lanes that have been found to know that it is complete.
    known: PerLane<Mask>,
}

#[inline]
fn owned(queue: Queue, at: &At) -> (Queue, u64) {
    (queue, channel(queue, at))
}

impl Ledger {
    #[inline]
    fn add(&mut self, at: &At, queue: Queue, number: u64) -> usize {
        let queue = owned(queue, at);
        self.jobs.push(Entry {
            by: Culprit::at(at, at.lanes.first()),
            queue,
            number,
            earlier_waits: self.waits.get(&queue).map_or(0, Vec::len),
            known: Default::default(),
        });
        self.jobs.len() - 1
    }

    #[inline(always)]
    fn is_complete(&mut self, job: usize, at: &At, lane: usize, detector: &mut Detector) -> bool {
        self.jobs[job].known[at.warp].contains(lane) || self.learn(job, at, lane, detector)
    }

    #[inline]
    fn learn(&mut self, job: usize, at: &At, lane: usize, detector: &mut Detector) -> bool {
        let job = &mut self.jobs[job];
        let waits = self.waits.get(&job.queue).map_or(&[][..], Vec::as_slice);
        let mut since = waits[job.earlier_waits..].iter();
        let is_complete = since.any(|&(number, moment)| {
            number >= job.number && detector.knows(at.block, at.thread(lane), moment)
        });
        if is_complete {
            job.known[at.warp] |= Mask::lane(lane);
        }
        is_complete
    }
}

impl Jobs {
    #[inline]
    pub fn start(&mut self, at: &At, job: &Job) {
        let block = self.0.of(at.block);
        block.writer = block.ledger.add(at, job.queue, job.number);
        block.reader = match job.queue {
            Queue::BulkStores => block.ledger.add(at, Queue::BulkSources, job.number),
            _ => block.writer,
        };
    }

    #[inline]
    pub fn complete(&mut self, at: &At, queue: Queue, number: u64, detector: &mut Detector) {
        let waits = &mut self.0.of(at.block).ledger.waits;
        let moment = detector.moment(warp(at, at.lanes));
        (waits.entry(owned(queue, at)).or_default()).push((number, moment));
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.0.end(block);
    }

    /// An access to one shared or global buffer.
    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        touched: &Touched,
        detector: &mut Detector,
        findings: &mut Findings<'_>,
    ) {
        let block = self.0.of(at.block);
        let mut report = |lane: usize, earlier: Culprit, clash: Clash| {
            findings.add(Kind::Race, Culprit::at(at, lane), Some(earlier), || {
                let address = access.addresses[lane];
                clash.wording(action(
                    &touched.buffer,
                    access.intent,
                    address,
                    access.bytes,
                ))
            });
        };
        if touched.buffer.is_shared {
            block.access_shared(at, access, touched, detector, &mut report);
        } else if access.route == Route::Bulk || !block.global.is_empty() {
            block.access_global(at, access, detector, &mut report);
        }
    }
}

impl Block {
    #[inline]
    fn access_shared(
        &mut self,
        at: &At,
        access: &Access<'_>,
        Touched { buffer, number }: &Touched,
        detector: &mut Detector,
        report: &mut impl FnMut(usize, Culprit, Clash),
    ) {
        if self.shared.len() <= *number {
            self.shared.resize(number + 1, Vec::new());
        }
        let (ledger, chunks) = (&mut self.ledger, &mut self.shared[*number]);
        if chunks.is_empty() {
            chunks.resize((buffer.bytes / CHUNK_BYTES) as usize + 2, Chunk::default());
        }
        let is_of_job = access.route.is_of_job();
        for lane in at.lanes.lanes() {
            let index = access.addresses[lane] / CHUNK_BYTES - buffer.start / CHUNK_BYTES;
            let chunk = &mut chunks[index as usize];
            // At the edge of its array, a load writes one chunk in several pieces.
            let is_own = |job: usize| is_of_job && job == self.writer;
            if let Some(job) = chunk.writer.filter(|&job| !is_own(job))
                && !ledger.is_complete(job, at, lane, detector)
            {
                report(lane, ledger.jobs[job].by, Clash::Loading);
            }
            if access.intent != Intent::Read {
                for &job in &chunk.readers {
                    if !ledger.is_complete(job, at, lane, detector) {
                        let Entry { by, queue, .. } = ledger.jobs[job];
                        report(lane, by, Clash::Reading(queue.0));
                    }
                }
                if is_of_job {
                    chunk.readers.clear();
                    (chunk.writer, chunk.unfenced) = (Some(self.writer), None);
                } else if access.route != Route::AsyncCopy {
                    let moment = detector.moment(warp(at, Mask::lane(lane)));
                    chunk.unfenced = Some((moment, Culprit::at(at, lane)));
                }
            } else if is_of_job {
                if let Some((moment, writer)) = chunk.unfenced.take()
                    && !detector.is_fenced(at.block, moment)
                {
                    report(lane, writer, Clash::Unfenced);
                }
                let queue = ledger.jobs[self.reader].queue;
                chunk.readers.retain(|&job| ledger.jobs[job].queue != queue);
                chunk.readers.push(self.reader);
            }
        }
    }

    #[inline]
    fn access_global(
        &mut self,
        at: &At,
        access: &Access<'_>,
        detector: &mut Detector,
        report: &mut impl FnMut(usize, Culprit, Clash),
    ) {
        let (is_of_job, is_update) = (access.route.is_of_job(), access.intent == Intent::Update);
        for lane in at.lanes.lanes() {
            let chunk = access.addresses[lane] / CHUNK_BYTES;
            if let Some(&(job, is_reduction)) = self.global.get(&chunk)
                && !(is_of_job && job == self.writer || is_reduction && is_update)
                && !self.ledger.is_complete(job, at, lane, detector)
            {
                report(lane, self.ledger.jobs[job].by, Clash::Storing);
            }
            if is_of_job && access.intent != Intent::Read {
                self.global.insert(chunk, (self.writer, is_update));
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Clash {
    Loading,
    Reading(Queue),
    Storing,
    Unfenced,
}

impl Clash {
    #[cold]
    fn wording(self, action: String) -> Wording {
        let (message, earlier, help) = match self {
            Self::Loading => (
                "a tile is used before its copy has been awaited",
                "starts a bulk copy to there",
                "wait for the phase of the copy's `mbarrier` first: a barrier of the block is no such wait. If there is one, check its parity, and that the phase expects all of the copy's bytes",
            ),
            Self::Reading(Queue::Warpgroup) => (
                "a tile is overwritten while a `wgmma` may still be reading it",
                "starts a `wgmma` on that tile",
                "the warpgroup must commit the `wgmma` and wait for its group, and only then tell others that the tile is free",
            ),
            Self::Reading(_) => (
                "a tile is overwritten while a bulk copy may still be reading it",
                "starts a bulk copy from there",
                "the thread that starts a store must commit it and wait until its group has been read. Other threads then need a barrier after that wait",
            ),
            Self::Storing => (
                "the destination of a bulk store is used before the wait",
                "starts a bulk store to there",
                "the thread that starts a store must commit it and wait for its group, and not only for the reading. Other threads then need a barrier after that wait",
            ),
            Self::Unfenced => (
                "a bulk copy or a `wgmma` reads what was written with no proxy fence after it",
                "writes there",
                "they take another path to shared memory, and may miss ordinary writes: each thread must execute `fence.proxy.async` after its writes, and before the barrier",
            ),
        };
        Wording {
            earlier_action: earlier.to_owned(),
            ..Wording::new(message, action, help)
        }
    }
}
