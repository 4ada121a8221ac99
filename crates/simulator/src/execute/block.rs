//! One block: its warps take turns, and meet at [barriers](https://docs.nvidia.com/cuda/parallel-thread-execution/#parallel-synchronization-and-communication-instructions-bar).
//!
//! A warp arrives at a barrier when all its lanes have, those that have exited aside. A warp that
//! has exited is not waited for.

use sim_events::{At, Event, Mask, Opening, WARP_SIZE};
use sim_report::{Finding, Kind};

use super::aligned::{endless_request, incomplete_warp};
use super::fault::Fault;
use super::grid::{Bytes, Grid};
use super::register_pool::RegisterPool;
use super::resources::{Attention, Resources};
use super::sample::WORK_OF_A_STEP;
use super::stalls::{Awaited, Stall, Stalls};
use super::turn::{BlockState, Turn};
use super::warp::{Arrival, State, Stop, Warp};
use crate::card::BARRIERS_PER_BLOCK;
use crate::lengths::Lengths;

/// Shared memory starts as this byte, so that a kernel which counts on zeros fails here as it
/// sooner or later would on a GPU.
const STALE: u8 = 0xcd;

/// In these masks, a "lane" is a warp of the block.
pub struct Block {
    state: BlockState,
    attention: Attention,
    warps: Vec<Warp>,
    /// That each warp has taken.
    steps: Vec<u64>,
    unfinished: Mask,
    waiting: Mask,
    barriers: [Barrier; BARRIERS_PER_BLOCK],
}

#[derive(Clone, Copy, Default)]
struct Barrier {
    arrived: Mask,
    waiting: Mask,
    /// `None` for all that have not exited.
    warps_expected: Option<u32>,
    threads: u32,
    votes: u32,
}

pub enum Progress {
    Finished,
    Working,
    /// It went round a loop that may be waiting for another block.
    Polling,
}

impl Block {
    pub fn new(grid: &Grid<'_>) -> Self {
        Self {
            state: BlockState {
                number: 0,
                indices: [[0; WARP_SIZE]; 3],
                shared: Bytes::zeroed(grid.shared_bytes),
                mbarriers: Vec::new(),
                bulk_loads: 0,
                products_committed: [0; _],
                register_pool: RegisterPool::default(),
                stalls: Stalls::default(),
            },
            attention: Attention::Full,
            warps: (0..grid.thread_indices.len()).map(Warp::new).collect(),
            steps: vec![0; grid.thread_indices.len()],
            unfinished: Mask::NONE,
            waiting: Mask::NONE,
            barriers: Default::default(),
        }
    }

    pub fn number(&self) -> u64 {
        self.state.number
    }

    pub fn start(
        &mut self,
        grid: &Grid<'_>,
        resources: &mut Resources<'_>,
        number: u64,
        attention: Attention,
    ) {
        self.attention = attention;
        resources.attend(attention);
        self.state.number = number;
        self.state.indices = grid.block_indices(number);
        self.state.shared.as_mut_slice().fill(STALE);
        if grid.launch.kernel.cooperates {
            self.state.mbarriers.clear();
            self.state.products_committed.fill(0);
            self.state.stalls.clear();
        }
        self.unfinished = Mask::below(self.warps.len());
        self.barriers = Default::default();
        self.announce(resources, &Event::BlockStart);
    }

    /// Runs until the block ends, or until a warp has given way in a long loop.
    pub fn run(
        &mut self,
        grid: &Grid<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<Progress, Box<Finding>> {
        resources.attend(self.attention);
        let steps_before = resources.steps;
        let mut progress = Progress::Finished;
        while !self.unfinished.is_empty() && matches!(progress, Progress::Finished) {
            if (self.unfinished - self.waiting - self.state.stalls.asleep).is_empty() {
                self.wake_stalled(grid, resources)?;
            }
            let mut runnable = self.unfinished - self.waiting - self.state.stalls.asleep;
            while let Some(warp) = take_warp(&mut runnable, resources) {
                self.state.stalls.begin_turn();
                let before = resources.steps;
                let stop = self.turn(grid, resources, warp).run()?;
                self.steps[warp] += resources.steps - before;
                match stop {
                    Stop::Finished => {
                        self.unfinished -= Mask::lane(warp);
                        if !self.waiting.is_empty() {
                            (0..BARRIERS_PER_BLOCK)
                                .for_each(|id| self.open_if_complete(grid, resources, id));
                        }
                    }
                    Stop::Stalled => self.state.stalls.sleep(warp),
                    Stop::Arrived(arrival) => self.arrive(grid, resources, warp, &arrival),
                    Stop::GaveWay { polling: true } => progress = Progress::Polling,
                    Stop::GaveWay { .. } if matches!(progress, Progress::Polling) => {}
                    Stop::GaveWay { .. } => progress = Progress::Working,
                }
            }
        }
        // A warp that goes round a long loop may be waiting for one that has stalled.
        if !matches!(progress, Progress::Finished) {
            self.state.stalls.asleep = Mask::NONE;
        }
        if self.unfinished.is_empty() {
            if grid.launch.kernel.starts_jobs {
                (self.warps.iter_mut()).for_each(|warp| warp.bulk_stores.complete_all());
            }
            let (limit, warps) = (grid.launch.kernel.register_limit, self.warps.len() as u32);
            if let Some(shortage) = self.state.register_pool.settle(limit, grid.card, warps) {
                let turn = self.turn(grid, resources, shortage.share.warp);
                return Err(turn.finding(*endless_request(&shortage), shortage.share.origin));
            }
            self.announce(resources, &Event::BlockEnd);
            self.hand_in_length(grid, resources);
        }
        if self.attention == Attention::Full {
            resources.work += (resources.steps - steps_before) * WORK_OF_A_STEP;
        }
        Ok(progress)
    }

    fn hand_in_length(&mut self, grid: &Grid<'_>, resources: &mut Resources<'_>) {
        let length = self.steps.iter_mut().map(std::mem::take).fold(0, u64::max);
        let lengths = Lengths::of(grid.blocks_of(self.state.number), length);
        if self.attention == Attention::Full {
            resources.heard_lengths.absorb(lengths.clone());
        }
        resources.lengths.absorb(lengths);
    }

    /// For when no warp can run. Of several waits that can never end, one for the wrong number of
    /// bytes is most likely the cause of the others.
    #[cold]
    fn wake_stalled(
        &mut self,
        grid: &Grid<'_>,
        resources: &mut Resources<'_>,
    ) -> Result<(), Box<Finding>> {
        let BlockState {
            stalls, mbarriers, ..
        } = &mut self.state;
        if !stalls.asleep.is_empty() && stalls.wake_all() {
            return Ok(());
        }
        let lacks_arrivals = |stall: &Stall| match stall.awaited {
            Awaited::Mbarrier(address) => mbarriers
                .iter()
                .any(|it| it.address == address && it.arrivals_due > 0),
            Awaited::Warp(_) => false,
        };
        let stalled = (stalls.asleep.lanes()).filter_map(|warp| Some((warp, stalls.latest[warp]?)));
        Err(
            match stalled.min_by_key(|(_, stall)| lacks_arrivals(stall)) {
                Some((warp, stall)) => self.turn(grid, resources, warp).endless_wait(stall),
                None => self.turn(grid, resources, self.waiting.first()).deadlock(),
            },
        )
    }

    /// Announces an event of the whole block, which belongs to no instruction.
    fn announce(&self, resources: &mut Resources<'_>, event: &Event<'_>) {
        let at = At {
            block: self.state.number,
            ..At::default()
        };
        resources.tell(&at, event);
    }

    fn turn<'a, 'launch>(
        &'a mut self,
        grid: &'a Grid<'a>,
        resources: &'a mut Resources<'launch>,
        warp: usize,
    ) -> Turn<'a, 'launch> {
        Turn {
            grid,
            resources,
            block: &mut self.state,
            warp: &mut self.warps[warp],
            steps: 0,
            polls: 0,
        }
    }

    fn arrive(
        &mut self,
        grid: &Grid<'_>,
        resources: &mut Resources<'_>,
        warp: usize,
        arrival: &Arrival,
    ) {
        let barrier = &mut self.barriers[arrival.id];
        let warps = arrival
            .threads_expected
            .map(|threads| threads.div_ceil(WARP_SIZE as u32));
        barrier.warps_expected = warps.filter(|&warps| warps != self.warps.len() as u32);
        barrier.arrived |= Mask::lane(warp);
        barrier.threads += arrival.threads;
        barrier.votes += arrival.votes;
        if arrival.waits {
            barrier.waiting |= Mask::lane(warp);
            self.waiting |= Mask::lane(warp);
        } else {
            self.turn(grid, resources, warp).leave_barrier(0, 0);
        }
        self.open_if_complete(grid, resources, arrival.id);
    }

    #[cold]
    fn announce_opening(&self, grid: &Grid<'_>, resources: &mut Resources<'_>, id: usize) {
        let Barrier {
            arrived,
            waiting,
            warps_expected,
            ..
        } = self.barriers[id];
        let exited = |warp: &Warp| {
            // A warp has no live lanes before its first turn either.
            let is_unstarted = self.unfinished.contains(warp.index) && warp.live.is_empty();
            match is_unstarted {
                true => Mask::NONE,
                false => grid.lanes(self.state.number, warp.index) - warp.live,
            }
        };
        let opening = Opening {
            barrier: id,
            arrived,
            waiting,
            whole_block: warps_expected.is_none() && arrived == waiting,
            exited: &self.warps.iter().map(exited).collect::<Vec<_>>(),
        };
        self.announce(resources, &Event::Opening(opening));
    }

    fn open_if_complete(&mut self, grid: &Grid<'_>, resources: &mut Resources<'_>, id: usize) {
        let barrier = self.barriers[id];
        let is_complete = match barrier.warps_expected {
            Some(warps) => barrier.arrived.count() >= warps,
            None => (self.unfinished - barrier.arrived).is_empty(),
        };
        if is_complete {
            if resources.is_observed() {
                self.announce_opening(grid, resources, id);
            }
            for warp in barrier.waiting.lanes() {
                self.turn(grid, resources, warp)
                    .leave_barrier(barrier.votes, barrier.threads);
            }
            self.waiting -= barrier.waiting;
            self.state.stalls.wake(Mask::NONE);
            self.barriers[id] = Barrier::default();
        }
    }
}

/// Takes out the warp whose turn is next: the lowest, unless the order is shuffled.
#[inline(always)]
fn take_warp(warps: &mut Mask, resources: &mut Resources<'_>) -> Option<usize> {
    if let Some(shuffler) = &mut resources.shuffler {
        return shuffler.take(warps);
    }
    let warp = warps.lanes().next()?;
    *warps -= Mask::lane(warp);
    Some(warp)
}

impl Turn<'_, '_> {
    /// The finding for a warp whose lanes all wait for threads that will never come.
    pub(super) fn deadlock(&self) -> Box<Finding> {
        let path = self.warp.stuck_path();
        let lane = path.lanes.first();
        let fault = if path.state == State::Gathering {
            incomplete_warp(path.lanes)
        } else if path.state == State::AtCollective {
            Fault::new(
                Kind::InvalidWarpSync,
                lane,
                "a warp instruction can never complete",
                "waits for lanes that are waiting somewhere else",
                "every lane named in the mask must reach the same kind of instruction with the same mask",
            )
        } else {
            Fault::new(
                Kind::BarrierDivergence,
                lane,
                "a barrier can never open",
                "waits for threads that are waiting somewhere else",
                "let all the threads of the block reach the same barrier",
            )
        };
        self.finding(
            *fault,
            self.warp.instruction(self.grid.program, &path).origin,
        )
    }
}
