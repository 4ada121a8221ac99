//! The observer: it adds up what the blocks that it hears ask of the card.

mod accesses;
mod jobs;

use std::collections::VecDeque;

use fnv::FnvHashMap;
use sim_events::{
    At, Class, Event, Family, Instruction, Intent, LaunchView, Listener, Mask, Matrix,
    RegisterFile, Route, RoutineId, Space, WARP_SIZE,
};
use sim_report::Location;
use sim_report::estimate::{Estimate, Specification};

use crate::bulk::BulkCopy;
use crate::code::{Cost, costs, long_division};
use crate::division::is_long;
use crate::loops::{UNROLLING, is_test};
use crate::model::{Heard, Longest, Residence, SCHEDULERS, estimate};
use crate::pending::{Groups, Mbarriers};
use crate::phases::Phases;
use crate::tensor;
use crate::timeline::{Time, Timeline, later};
use crate::traffic::{L1, LINE_BYTES, Memory, Progress};
use crate::usage::Usage;

/// Cycles that a warp loses: going round a loop, at another branch, and at a barrier.
const LOOP: f64 = 10.0;
const BRANCH: f64 = 4.0;
const BARRIER: f64 = 24.0;

pub struct Stopwatch<'a> {
    launch: &'a dyn LaunchView,
    card: &'a Specification,
    residence: Residence,
    /// How many lines of the L1 cache there are for each resident warp.
    reach: f32,
    /// A table of up to so many bytes stays in the L1 cache for the waves that follow.
    table_bytes: u64,
    /// By routine and pc.
    code: Vec<Vec<(Cost, Usage)>>,
    blocks: FnvHashMap<u64, Block>,
    memory: Memory,
    paths: Vec<Time>,
    /// The whole time of the slowest block, work and all.
    slowest: Time,
    longest: Option<Longest>,
    tensor_peak: f64,
}

#[derive(Default)]
struct Block {
    warps: Vec<Warp>,
    l1: L1,
    phases: Phases,
    mbarriers: Mbarriers,
    /// The latest to start.
    copy: Option<BulkCopy>,
}

#[derive(Clone, Default)]
struct Warp {
    timeline: Timeline,
    lines_read: Progress,
    /// Of unrolled loops.
    turns: u32,
    /// That its latest texture instruction has read for each lane.
    texels: u32,
    /// When each `cp.async` that it has yet to wait for will have landed.
    landings: VecDeque<Time>,
    products: Groups,
    stores: Groups,
    /// It has tested an `mbarrier`, and not yet seen the phase end.
    is_waiting: bool,
}

impl<'a> Stopwatch<'a> {
    pub fn new(launch: &'a dyn LaunchView, card: &'a Specification, residence: Residence) -> Self {
        let shape = launch.shape();
        let blocks = shape
            .blocks()
            .div_ceil(card.multiprocessors.into())
            .min(residence.blocks.into()) as u32;
        let cache = card
            .l1_bytes
            .saturating_sub(blocks * residence.shared_bytes);
        let warps = blocks * shape.threads().div_ceil(WARP_SIZE as u32);
        Self {
            launch,
            card,
            residence,
            reach: (cache / LINE_BYTES as u32 / warps.max(1)) as f32,
            table_bytes: if shape.blocks() > u64::from(card.multiprocessors * residence.blocks) {
                u64::from(cache / 4)
            } else {
                0
            },
            code: Vec::new(),
            blocks: FnvHashMap::default(),
            memory: Memory::default(),
            paths: Vec::new(),
            slowest: [0.0; 2],
            longest: None,
            tensor_peak: 0.0,
        }
    }

    /// For the same launch, with nothing heard.
    pub fn fresh(&self) -> Self {
        Self::new(self.launch, self.card, self.residence)
    }

    /// `other` has heard the longest block of an uneven launch. Those that this one has heard were
    /// `bias` times as long as the launch's average.
    pub fn add_longest(&mut self, other: Self, bias: f64) {
        self.longest = Some(Longest {
            lines: other.lines(),
            time: other.slowest,
            bias,
        });
    }

    fn lines(&self) -> Vec<(Location, Usage)> {
        let mut lines = Vec::new();
        let routines = self.code.iter().enumerate();
        for (routine, code) in routines.filter(|(_, code)| !code.is_empty()) {
            let used = self.launch.code_of(RoutineId(routine)).iter().zip(code);
            let used = used.filter(|(_, (_, usage))| usage.issue > 0.0);
            lines.extend(used.map(|(it, (_, usage))| (self.launch.locate(it.origin), *usage)));
        }
        lines
    }

    /// The estimate, and that for a grid and buffers `growth` times as large. `None` if no block was
    /// heard to its end.
    pub fn finish(self, growth: Option<u32>) -> Option<(Estimate, Option<Estimate>)> {
        let mut heard = Heard {
            lines: self.lines(),
            longest: self.longest,
            paths: self.paths,
            memory: self.memory,
            tensor_peak: self.tensor_peak,
        };
        let mut shape = self.launch.shape();
        let own = (!heard.paths.is_empty())
            .then(|| estimate(&heard, shape, self.card, self.residence))?;
        let grown = growth.map(|times| {
            shape.grid[0] = shape.grid[0].saturating_mul(times);
            (heard.memory.footprints.iter_mut()).for_each(|it| it.bytes *= u64::from(times));
            estimate(&heard, shape, self.card, self.residence)
        });
        Some((own, grown))
    }

    fn instruction(
        &mut self,
        at: &At,
        instruction: &Instruction,
        enabled: Mask,
        registers: &dyn RegisterFile,
    ) {
        let routine = at.routine.0;
        if self.code.len() <= routine {
            self.code.resize(routine + 1, Vec::new());
        }
        if self.code[routine].is_empty() {
            let costs = costs(
                self.launch.code_of(at.routine),
                registers,
                &self.card.tensor,
            )
            .into_iter();
            self.code[routine] = costs.map(|cost| (cost, Usage::default())).collect();
        }
        let (cost, usage) = &mut self.code[routine][at.pc];
        let cost = match is_long(instruction, enabled, registers) {
            true => &long_division(),
            false => &*cost,
        };
        let Some(block) = self.blocks.get_mut(&at.block) else {
            return;
        };
        let Warp {
            timeline,
            turns,
            texels,
            is_waiting,
            ..
        } = &mut block.warps[at.warp];
        // How often the simulator goes round such a loop says nothing of the card.
        if cost.polls && *is_waiting {
            return;
        }
        *is_waiting = is_test(instruction);
        *usage += &cost.usage;
        usage.flops += cost.flops * f64::from(enabled.count());
        usage.waiting += cost.latency;

        // A scheduler has a quarter of each pipe, and most are narrower than a warp.
        let lanes = &self.card.lanes;
        let pipe = (cost.usage.double / lanes.double).max(cost.usage.special / lanes.special);
        let cycles = cost.usage.issue.max(pipe * SCHEDULERS * WARP_SIZE as f64);
        let varies = matches!(
            instruction.class,
            Class::Atomic | Class::Collective | Class::Call
        ) || instruction.varies_by_lane;
        block.phases.work.issue += cycles / SCHEDULERS;
        block.phases.work.wavefronts += cost.usage.shared;
        timeline.issue(at.frame, instruction, cycles, cost.latency, varies);
        if let Some(Matrix::Product(product)) = &instruction.matrix {
            block.phases.work.tensor += cost.usage.tensor;
            if cost.flops > 0.0 {
                self.tensor_peak = self
                    .tensor_peak
                    .max(tensor::peak(product, &self.card.tensor));
            }
            if !matches!(product.family, Family::Wgmma { .. }) {
                timeline.multiply(at.frame, instruction, cost.usage.tensor * SCHEDULERS);
            }
        }
        match instruction.class {
            Class::Branch => {
                // Where lanes may part, the card also marks the place at which they meet again.
                let loops = instruction.successors.iter().any(|&next| next <= at.pc);
                if !loops
                    && !cost.is_unrolled
                    && (instruction.guard).is_some_and(|it| timeline.varies(at.frame, it))
                {
                    usage.issue += 1.0;
                    block.phases.work.issue += 1.0 / SCHEDULERS;
                }
                *turns += u32::from(cost.is_unrolled && instruction.guard.is_some());
                if !cost.is_unrolled || *turns % UNROLLING == 0 {
                    timeline.resume_at([0.0; 2], if loops { LOOP } else { BRANCH });
                }
            }
            Class::Texture => *texels = 0,
            _ if cost.branches => timeline.branch_after(cost.latency + BRANCH),
            Class::Call | Class::Return => timeline.resume_at([0.0; 2], LOOP),
            Class::Fence => timeline.resume_at([0.0; 2], self.card.cycles.l2),
            _ => {}
        }
    }
}

impl Listener for Stopwatch<'_> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        match *event {
            Event::Instruction {
                instruction,
                enabled,
                registers,
            } => self.instruction(at, instruction, enabled, registers),
            Event::Access(ref access) => match access.route {
                Route::Bulk if access.space == Space::Global => self.asynchronous(at, event),
                // What these ask of shared memory is counted by the instruction, or by the job.
                Route::Bulk | Route::Fill | Route::Warpgroup { .. } | Route::Mbarrier => {}
                Route::SystemCall => {}
                _ => self.access(at, access),
            },
            Event::Start(_)
            | Event::Signal(_)
            | Event::PhaseEnd { .. }
            | Event::Completion { .. } => self.asynchronous(at, event),
            Event::BlockStart => {
                let warps = vec![
                    Warp::default();
                    (self.launch.shape().threads() as usize).div_ceil(WARP_SIZE)
                ];
                self.blocks.insert(
                    at.block,
                    Block {
                        l1: L1::new(warps.len(), self.reach),
                        warps,
                        ..Block::default()
                    },
                );
            }
            Event::Landing(ref access) if access.intent == Intent::Write => {
                if let Some(block) = self.blocks.get_mut(&at.block) {
                    let warp = &mut block.warps[at.warp];
                    let landing = warp.landings.pop_front().unwrap_or(warp.timeline.landing);
                    warp.timeline.resume_at(landing, 0.0);
                }
            }
            Event::Opening(opening) => {
                let Some(block) = self.blocks.get_mut(&at.block) else {
                    return;
                };
                let last = (opening.arrived.lanes()).fold([0.0; 2], |last, it| {
                    later(last, block.warps[it].timeline.now())
                });
                let lines = opening
                    .arrived
                    .lanes()
                    .map(|it| block.warps[it].lines_read.all)
                    .max()
                    .unwrap_or(0);
                for warp in opening.waiting.lanes() {
                    block.warps[warp].timeline.resume_at(last, BARRIER);
                    block.warps[warp].lines_read.all = lines;
                }
                block
                    .phases
                    .end(last, opening.arrived.count(), &self.card.cycles);
            }
            Event::BlockEnd => {
                let Some(mut block) = self.blocks.remove(&at.block) else {
                    return;
                };
                let end =
                    (block.warps.iter()).fold([0.0; 2], |last, it| later(last, it.timeline.now()));
                block
                    .phases
                    .end(end, block.warps.len() as u32, &self.card.cycles);
                self.paths.push(block.phases.latency(&self.card.cycles));
                self.slowest = later(self.slowest, block.phases.whole(&self.card.cycles));
            }
            _ => {}
        }
    }
}
