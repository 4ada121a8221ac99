//! Observers: the executor announces what happens, and they listen without changing the machine.
//!
//! An observed launch runs on one core, so that it repeats exactly.

mod buffers;
mod divergence;
mod findings;
mod footprint;
mod initialisation;
mod order;
mod profile;
mod race;

use sim_report::{Finding, LineProfile};

use self::buffers::Buffers;
use self::divergence::Divergence;
use self::findings::Findings;
pub use self::footprint::Footprint;
use self::footprint::Footprints;
use self::initialisation::Initialisation;
use self::order::Order;
use self::profile::Profiler;
use self::race::Races;
use crate::Launch;
use crate::lanes::{Mask, PerLane, WARP_SIZE};
use crate::program::{Ordering, Origin, Pc};

/// Which observers to attach to a launch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Observation {
    pub check: bool,
    pub profile: bool,
}

/// What the observers saw.
#[derive(Debug, Default)]
pub struct Observed {
    pub lines: Vec<LineProfile>,
    pub findings: Vec<Finding>,
    pub footprints: Vec<Footprint>,
}

/// Some lanes of one warp, at one instruction.
#[derive(Clone, Copy)]
pub struct At {
    pub block: u64,
    pub warp: usize,
    pub lanes: Mask,
    pub origin: Origin,
    /// The kernel's own instruction: inside a function, the call that led there.
    pub kernel_pc: Pc,
}

impl At {
    /// The number of a lane's thread within its block.
    fn thread(&self, lane: usize) -> u16 {
        (self.warp * WARP_SIZE + lane) as u16
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    Read,
    Write,
    Update,
}

impl Intent {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
            Self::Update => "updates",
        }
    }
}

/// An access that has passed the bounds check.
pub struct Access<'a> {
    pub intent: Intent,
    pub bytes: u32,
    pub ordering: Ordering,
    /// Generic addresses.
    pub addresses: &'a PerLane<u64>,
}

pub enum Event<'a> {
    Instruction,
    Branch {
        taken: Mask,
    },
    Access(Access<'a>),
    Fence {
        whole_device: bool,
    },
    /// The lanes complete a warp instruction, each with its mask. `present` are all that reached one.
    Collective {
        masks: &'a PerLane<u32>,
        present: Mask,
    },
    /// The lanes begin to wait at a barrier.
    Arrival,
    /// A barrier opens. The masks are of warps.
    Opening {
        arrived: Mask,
        waiting: Mask,
        whole_block: bool,
    },
    Exit,
    BlockEnd,
}

pub struct Observers<'a> {
    profiler: Option<Profiler>,
    checker: Option<Checker<'a>>,
    launch: &'a Launch<'a>,
}

struct Checker<'a> {
    buffers: Buffers<'a>,
    findings: Findings<'a>,
    order: Order,
    races: Races,
    initialisation: Initialisation,
    divergence: Divergence<'a>,
    footprints: Footprints,
}

impl<'a> Observers<'a> {
    pub fn new(launch: &'a Launch<'a>, observation: Observation) -> Self {
        let checker = || Checker {
            buffers: Buffers::new(launch),
            findings: Findings::new(launch),
            order: Order::default(),
            races: Races::default(),
            initialisation: Initialisation::default(),
            divergence: Divergence::new(launch),
            footprints: Footprints::default(),
        };
        Self {
            profiler: observation.profile.then(Profiler::default),
            checker: observation.check.then(checker),
            launch,
        }
    }

    pub fn observe(&mut self, at: &At, event: &Event<'_>) {
        if let Some(profiler) = &mut self.profiler {
            profiler.observe(at, event);
        }
        if let Some(checker) = &mut self.checker {
            checker.observe(at, event);
        }
    }

    pub fn finish(self) -> Observed {
        let lines = self
            .profiler
            .map(|profiler| profiler.finish(&self.launch.module.program));
        let checked = self.checker.map(|checker| {
            (
                checker
                    .footprints
                    .finish(&checker.buffers, &checker.findings),
                checker.findings.finish(),
            )
        });
        let (footprints, findings) = checked.unwrap_or_default();
        Observed {
            lines: lines.unwrap_or_default(),
            findings,
            footprints,
        }
    }
}

impl Checker<'_> {
    fn observe(&mut self, at: &At, event: &Event<'_>) {
        match event {
            Event::Instruction | Event::Branch { .. } => return,
            Event::Access(access) => self.access(at, access),
            Event::BlockEnd => {
                self.races.end_block(at.block);
                self.initialisation.end_block(at.block);
            }
            _ => {}
        }
        self.order.observe(at, event);
        self.divergence.observe(at, event, &mut self.findings);
    }

    /// Hands each buffer's part of an access to the checkers.
    fn access(&mut self, at: &At, access: &Access<'_>) {
        let mut remaining = at.lanes;
        while !remaining.is_empty() {
            let Some(buffer) = self.buffers.holding(access.addresses[remaining.first()]) else {
                remaining -= Mask::lane(remaining.first());
                continue;
            };
            let at = &At {
                lanes: remaining
                    .filter(|lane| buffer.offset_of(access.addresses[lane]) < buffer.bytes),
                ..*at
            };
            remaining -= at.lanes;
            self.initialisation
                .access(at, access, buffer, &mut self.findings);
            self.races
                .access(at, access, buffer, &mut self.order, &mut self.findings);
            self.footprints.access(at, access, buffer);
        }
    }
}
