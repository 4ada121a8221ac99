//! Finds data races, by telling the `sim-memory-model` crate's detector what the launch does.
//!
//! The detector knows the manual's rules and nothing of the code. Where the way that a value is used
//! changes the verdict, [`sites`] decides what it is told.

mod same_value;
mod sites;
mod usage;
mod wording;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use sim_events::{
    Access, At, Cooperation, Event, Intent, LaunchView, Mask, PerLane, Queue, WARP_SIZE,
};
use sim_memory_model::{Detector, Exhausted, Memory, Operation, Party, Race, Strength, Warp};
use sim_report::Kind;

use self::sites::{Doubt, Site, Sites, ordering_of, scope_of};
use crate::buffers::Touched;
use crate::findings::{Culprit, Findings};

pub struct Races<'a> {
    /// `None` once it has run out of room.
    detector: Option<Detector>,
    sites: Sites<'a>,
    /// Those of the latest access.
    races: Vec<Race>,
    /// The finding for each pair of sites that has raced.
    reported: BTreeMap<[u32; 2], usize>,
    /// By block and warp, the lanes that have loaded a value and are yet to store it back.
    updating: FxHashMap<(u64, usize), Mask>,
}

impl<'a> Races<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            detector: Some(Detector::default()),
            sites: Sites::new(launch),
            races: Vec::new(),
            reported: BTreeMap::new(),
            updating: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn detector(&mut self) -> Option<&mut Detector> {
        self.detector.as_mut()
    }

    /// Any event but an access.
    #[inline]
    pub fn observe(&mut self, at: &At, event: &Event<'_>, findings: &mut Findings<'_>) {
        let Some(detector) = &mut self.detector else {
            return;
        };
        match *event {
            Event::BlockStart => match detector.start_block(at.block) {
                Ok(()) => {}
                Err(Exhausted) => self.give_up(at, findings),
            },
            Event::Fence { semantics, scope } => {
                detector.fence(warp(at, at.lanes), ordering_of(semantics), scope_of(scope));
            }
            Event::Collective {
                kind: Cooperation::Sync,
                masks,
                present,
            } => sync_warp(detector, at, masks, present),
            Event::Arrival { barrier } => detector.arrive(warp(at, at.lanes), barrier),
            Event::Opening(opening) if opening.whole_block => {
                detector.open_for_block(at.block, opening.barrier);
            }
            Event::Opening(opening) => {
                detector.open_for_warps(at.block, opening.barrier, opening.waiting.0);
            }
            // The lanes of a `wgmma` start it as one.
            Event::Start(job) if job.queue == Queue::Warpgroup => {
                detector.sync_warp(warp(at, at.lanes))
            }
            Event::Signal(queue) => detector.signal(warp(at, at.lanes), channel(queue, at)),
            Event::PhaseEnd { mbarrier, .. } => detector.end_phase(at.block, mbarrier),
            Event::Completion {
                queue: queue @ (Queue::Mbarrier(_) | Queue::Warpgroup),
                ..
            } => {
                if queue == Queue::Warpgroup {
                    detector.end_phase(at.block, channel(queue, at));
                }
                detector.observe_phase(warp(at, at.lanes), channel(queue, at));
            }
            Event::ProxyFence => detector.fence_proxy(warp(at, at.lanes)),
            Event::BlockEnd => detector.end_block(at.block),
            _ => {}
        }
    }

    #[inline]
    pub fn access(
        &mut self,
        at: &At,
        access: &Access<'_>,
        touched: &Touched,
        findings: &mut Findings<'_>,
    ) {
        if self.detect(at, access, touched).is_err() {
            self.give_up(at, findings);
        } else if !self.races.is_empty() {
            self.report(touched, findings);
        }
        if access.intent == Intent::Write
            && let Entry::Occupied(mut lanes) = self.updating.entry((at.block, at.warp))
        {
            *lanes.get_mut() -= at.lanes;
            if lanes.get().is_empty() {
                lanes.remove();
            }
        }
    }

    #[inline]
    fn detect(&mut self, at: &At, access: &Access<'_>, touched: &Touched) -> Result<(), Exhausted> {
        let Some(detector) = &mut self.detector else {
            return Ok(());
        };
        let (number, site) = self.sites.visit(at, access, touched.buffer.is_shared);
        let told = sim_memory_model::Access {
            warp: warp(at, at.lanes),
            site: number,
            memory: match touched.buffer.is_shared {
                true => Memory::Shared(touched.number),
                false => Memory::Global(touched.number),
            },
            base: touched.buffer.start,
            addresses: access.addresses,
            bytes: access.bytes,
            operation: site.operation,
            strength: site.strength,
        };
        if let Some(twin) = site.plain_twin {
            let doubt = self.sites.get(twin).doubt;
            if doubt == Some(Doubt::Update) {
                *self.updating.entry((at.block, at.warp)).or_default() |= at.lanes;
            }
            let plain = sim_memory_model::Access {
                site: twin,
                operation: match doubt {
                    Some(Doubt::Data) => Operation::Probe,
                    _ => Operation::Read,
                },
                strength: Strength::Weak,
                ..told
            };
            detector.access(&plain, &mut self.races)?;
        }
        if (access.failed & at.lanes).is_empty() {
            return detector.access(&told, &mut self.races);
        }
        // A compare-and-swap that fails only reads, and it may read what a lower lane has written.
        let mut remaining = at.lanes;
        while !remaining.is_empty() {
            let has_failed = access.failed.contains(remaining.first());
            let others = remaining.filter(|lane| access.failed.contains(lane) != has_failed);
            let run = remaining & Mask::below(others.0.trailing_zeros() as usize);
            remaining -= run;
            let part = sim_memory_model::Access {
                warp: warp(at, run),
                operation: if has_failed {
                    Operation::Read
                } else {
                    told.operation
                },
                ..told
            };
            detector.access(&part, &mut self.races)?;
        }
        Ok(())
    }

    #[inline]
    fn report(&mut self, touched: &Touched, findings: &mut Findings<'_>) {
        let Some(detector) = &self.detector else {
            return;
        };
        for race in self.races.drain(..) {
            let [earlier, later] = [race.earlier, race.later].map(|it| self.sites.get(it.site));
            let is_updating = |Party { block, thread, .. }| {
                let (warp, lane) = (
                    usize::from(thread) / WARP_SIZE,
                    usize::from(thread) % WARP_SIZE,
                );
                self.updating
                    .get(&(block, warp))
                    .is_some_and(|it| it.contains(lane))
            };
            let counts = match (earlier.doubt, later.doubt) {
                (Some(Doubt::Update), _) => is_updating(race.earlier),
                (_, Some(Doubt::Data)) => detector.was_offered(&race),
                _ => true,
            };
            if !counts {
                continue;
            }
            let finding = self.reported.entry([race.earlier.site, race.later.site]);
            let finding = *finding.or_insert_with(|| {
                let culprit = |party: Party| Culprit {
                    block: party.block,
                    thread: party.thread,
                    origin: self.sites.get(party.site).origin,
                };
                findings.entry(
                    Kind::Race,
                    culprit(race.later),
                    Some(culprit(race.earlier)),
                    || {
                        let is_update = |site: &Site| {
                            site.intent == Intent::Read && self.sites.usage(site).is_stored_back
                        };
                        wording::race(
                            &race,
                            [earlier, later],
                            detector.explain(&race),
                            is_update(earlier) || is_update(later),
                            &touched.buffer,
                        )
                    },
                )
            });
            findings.get_mut(finding).count += 1;
        }
    }

    #[cold]
    fn give_up(&mut self, at: &At, findings: &mut Findings<'_>) {
        self.detector = None;
        self.races.clear();
        let culprit = Culprit {
            block: at.block,
            thread: at.thread(at.lanes.first()),
            origin: at.origin,
        };
        findings.add(Kind::IncompleteCheck, culprit, None, wording::exhausted);
    }

    /// Only now is it known which stores had one value throughout.
    #[inline]
    pub fn finish(self, findings: &mut Findings<'_>) {
        for finding in same_value::among(&self.reported, &self.sites) {
            wording::as_same_value(findings.get_mut(finding));
        }
    }
}

/// Tells the queues of one kind apart, and the barriers from the warpgroups.
#[inline]
pub fn channel(queue: Queue, at: &At) -> u64 {
    match queue {
        Queue::Mbarrier(address) => address,
        Queue::Warpgroup => at.warp as u64 / 4,
        Queue::BulkStores | Queue::BulkSources => at.thread(at.lanes.first()).into(),
    }
}

#[inline]
pub fn warp(at: &At, lanes: Mask) -> Warp {
    Warp {
        block: at.block,
        index: at.warp,
        lanes: lanes.0,
    }
}

/// One instruction may be several meetings, each with its own mask.
#[inline]
fn sync_warp(detector: &mut Detector, at: &At, masks: &PerLane<u32>, present: Mask) {
    let mut remaining = at.lanes;
    while !remaining.is_empty() {
        let mask = masks[remaining.first()];
        detector.sync_warp(warp(at, Mask(mask) & present));
        remaining = remaining.filter(|lane| masks[lane] != mask);
    }
}
