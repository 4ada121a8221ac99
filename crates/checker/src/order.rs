//! Which accesses happen before which: the order that barriers, warp instructions, fences and
//! atomics promise, whatever order the threads ran in.
//!
//! Each block has a clock that ticks at every synchronisation, and each access is stamped with it.
//! A barrier or a warp instruction tells its threads how much of each other's past they now know.
//! Between blocks, an atomic or volatile write that follows a fence adds a *release* to its
//! address's log, and an atomic or volatile read *acquires* the log so far. These links are only
//! followed when two accesses conflict, so no thread carries a vector clock for the whole grid.
//!
//! It errs towards order: any warp instruction counts as `bar.warp.sync`, the fence may be another
//! thread's of the same block, and the reader needs no fence of its own.

use std::collections::HashMap;

use sim_events::{At, Event, Mask, Opening, PerLane, Scope, WARP_SIZE};

pub type Time = u32;

/// When, and by whom, an access was made.
#[derive(Clone, Copy)]
pub struct Stamp {
    pub block: u64,
    pub thread: u16,
    pub time: Time,
}

/// An address, with its block if it is in shared memory.
pub type Flag = (u64, Option<u64>);

/// Accesses stamped before these times are known to a thread.
#[derive(Clone, Copy, PartialEq)]
struct View {
    thread: u16,
    own: Time,
    of_warp: Time,
    of_block: Time,
}

impl View {
    #[inline(always)]
    fn knows(self, thread: u16, time: Time) -> bool {
        let same_warp = thread as usize / WARP_SIZE == self.thread as usize / WARP_SIZE;
        (time < self.of_block)
            | same_warp & (time < self.of_warp)
            | (thread == self.thread) & (time < self.own)
    }
}

struct Release {
    /// Its place in the log.
    index: usize,
    view: View,
    /// It publishes what was stamped before the block's latest fence of each scope.
    fences: Fences,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Fences {
    block: Time,
    device: Time,
}

#[derive(Default)]
struct Log {
    length: usize,
    by_block: HashMap<u64, Vec<Release>>,
}

struct Acquisition {
    thread: u16,
    time: Time,
    flag: Flag,
    length: usize,
}

#[derive(Default)]
pub struct BlockClock {
    pub now: Time,
    of_block: Time,
    of_warp: PerLane<Time>,
    /// After a synchronisation of part of a warp: for each thread, by lane.
    of_lanes: HashMap<u16, PerLane<Time>>,
    /// After a barrier of part of the block: for each warp, by warp.
    of_warps: HashMap<usize, PerLane<Time>>,
    arrivals: PerLane<Time>,
    fences: Fences,
}

impl BlockClock {
    #[inline]
    fn tick(&mut self) -> Time {
        self.now = self.now.saturating_add(1);
        self.now
    }

    #[inline]
    fn view(&self, thread: u16, own: Time) -> View {
        View {
            thread,
            own,
            of_warp: self.of_warp[thread as usize / WARP_SIZE],
            of_block: self.of_block,
        }
    }

    #[inline(always)]
    pub fn has_partial_syncs(&self) -> bool {
        !(self.of_lanes.is_empty() && self.of_warps.is_empty())
    }

    /// Whether the lanes of a warp all know the same of other threads.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        !self.has_partial_syncs() && self.fences.block == 0
    }

    /// Whether `observer` knows of what `thread`, of the same block, did at `time`.
    #[inline(always)]
    pub fn knows(&self, observer: u16, thread: u16, time: Time) -> bool {
        self.view(observer, Time::MAX).knows(thread, time)
            || self.has_partial_syncs() && self.knows_by_partial_sync(observer, thread, time)
    }

    #[inline]
    fn knows_by_partial_sync(&self, observer: u16, thread: u16, time: Time) -> bool {
        let (warp, lane) = (thread as usize / WARP_SIZE, thread as usize % WARP_SIZE);
        let own_warp = observer as usize / WARP_SIZE;
        warp == own_warp
            && self
                .of_lanes
                .get(&observer)
                .is_some_and(|lanes| time < lanes[lane])
            || self
                .of_warps
                .get(&own_warp)
                .is_some_and(|warps| time < warps[warp])
    }

    #[inline]
    fn synchronise_lanes(&mut self, at: &At, masks: &PerLane<u32>, present: Mask) {
        let now = self.tick();
        if at.lanes == Mask::ALL && masks[0] == u32::MAX {
            self.of_warp[at.warp] = now;
            return;
        }
        let known = |lane: usize| {
            self.of_lanes
                .get(&at.thread(lane))
                .copied()
                .unwrap_or_default()
        };
        let before: PerLane<PerLane<Time>> = std::array::from_fn(known);
        for lane in at.lanes.lanes() {
            let row = self.of_lanes.entry(at.thread(lane)).or_default();
            for member in (Mask(masks[lane]) & present).lanes() {
                *row = std::array::from_fn(|other| row[other].max(before[member][other]));
                row[member] = now;
            }
        }
    }

    #[inline]
    fn synchronise_warps(&mut self, arrived: Mask, waiting: Mask) {
        let mut learnt = PerLane::<Time>::default();
        for warp in arrived.lanes() {
            let known = self.of_warps.get(&warp).copied().unwrap_or_default();
            learnt = std::array::from_fn(|other| learnt[other].max(known[other]));
            learnt[warp] = self.arrivals[warp];
        }
        self.of_warps
            .extend(waiting.lanes().map(|warp| (warp, learnt)));
    }
}

#[derive(Default)]
pub struct Order {
    clocks: HashMap<u64, BlockClock>,
    logs: HashMap<Flag, Log>,
    /// By block. They outlive it, since order is transitive.
    acquisitions: HashMap<u64, Vec<Acquisition>>,
}

impl Order {
    #[inline]
    pub fn observe(&mut self, at: &At, event: &Event<'_>) {
        let clock = self.clocks.entry(at.block).or_default();
        match *event {
            Event::Fence { scope, .. } => self.fence(at.block, scope > Scope::Block),
            Event::Collective { masks, present, .. } => clock.synchronise_lanes(at, masks, present),
            Event::Arrival { .. } => clock.arrivals[at.warp] = clock.tick(),
            Event::Opening(Opening {
                whole_block: true, ..
            }) => clock.of_block = clock.tick(),
            Event::Opening(Opening {
                arrived, waiting, ..
            }) => clock.synchronise_warps(arrived, waiting),
            Event::BlockEnd => drop(self.clocks.remove(&at.block)),
            _ => {}
        }
    }

    #[inline]
    pub fn start(&mut self, block: u64) {
        self.clocks.entry(block).or_default();
    }

    /// Of a block that has been `start`ed and has not ended.
    #[inline]
    pub fn clock(&self, block: u64) -> &BlockClock {
        &self.clocks[&block]
    }

    #[inline]
    pub fn fence(&mut self, block: u64, whole_device: bool) {
        let clock = self.clocks.entry(block).or_default();
        clock.fences.block = clock.tick();
        if whole_device {
            clock.fences.device = clock.now;
        }
    }

    #[inline]
    pub fn release(&mut self, block: u64, thread: u16, flag: Flag) {
        let clock = &self.clocks[&block];
        if clock.fences.block == 0 {
            return;
        }
        let (view, fences) = (clock.view(thread, clock.fences.block), clock.fences);
        let log = self.logs.entry(flag).or_default();
        let releases = log.by_block.entry(block).or_default();
        // A spinning warp repeats itself.
        if !releases
            .iter()
            .rev()
            .take(WARP_SIZE)
            .any(|release| (release.view, release.fences) == (view, fences))
        {
            releases.push(Release {
                index: log.length,
                view,
                fences,
            });
            log.length += 1;
        }
    }

    #[inline]
    pub fn acquire(&mut self, block: u64, thread: u16, flag: Flag) {
        let Some(length) = self.logs.get(&flag).map(|log| log.length) else {
            return;
        };
        let time = self.clocks[&block].now;
        let acquisitions = self.acquisitions.entry(block).or_default();
        if !acquisitions
            .iter()
            .rev()
            .take(WARP_SIZE)
            .any(|known| (known.thread, known.flag, known.length) == (thread, flag, length))
        {
            acquisitions.push(Acquisition {
                thread,
                time,
                flag,
                length,
            });
        }
    }

    /// Whether a chain of releases and acquisitions leads from `earlier` to a running thread.
    #[inline]
    pub fn is_published(&self, earlier: Stamp, block: u64, thread: u16) -> bool {
        let acquired = |block: u64| self.acquisitions.get(&block).into_iter().flatten();
        if acquired(block).next().is_none() {
            return false;
        }
        let clock = self.clock(block);
        let mut pending: Vec<_> = acquired(block)
            .filter(|link| clock.knows(thread, link.thread, link.time))
            .collect();
        let publishes = |release: &Release| {
            let fence = if earlier.block == block {
                release.fences.block
            } else {
                release.fences.device
            };
            earlier.time < fence && release.view.knows(earlier.thread, earlier.time)
        };
        let is_direct = |link: &&Acquisition| {
            let releases = self.logs[&link.flag]
                .by_block
                .get(&earlier.block)
                .into_iter()
                .flatten();
            releases
                .rev()
                .any(|release| release.index < link.length && publishes(release))
        };

        let mut followed: HashMap<Flag, usize> = HashMap::new();
        while !pending.is_empty() {
            if pending.iter().rev().any(is_direct) {
                return true;
            }
            for link in std::mem::take(&mut pending) {
                let done = followed.entry(link.flag).or_default();
                let fresh = *done..link.length;
                *done = link.length.max(*done);
                for (&releaser, releases) in self.logs[&link.flag]
                    .by_block
                    .iter()
                    .filter(|_| !fresh.is_empty())
                {
                    for release in releases
                        .iter()
                        .filter(|release| fresh.contains(&release.index))
                    {
                        pending.extend(acquired(releaser).filter(|next| {
                            next.flag != link.flag && release.view.knows(next.thread, next.time)
                        }));
                    }
                }
            }
        }
        false
    }
}
