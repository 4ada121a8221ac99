//! The things that happen in a launch, and where.

use sim_tensor::{Family, Matrix, Operand};

use crate::access::{Access, Scope, Semantics};
use crate::instruction::{Instruction, Origin, Pc, Register, RoutineId};
use crate::job::{Job, Queue};
use crate::lanes::{Mask, PerLane, WARP_SIZE};

/// Some lanes of one warp, at one instruction. An event of a whole block has only its `block`.
#[derive(Clone, Copy, Default)]
pub struct At {
    pub block: u64,
    pub warp: usize,
    pub lanes: Mask,
    pub origin: Origin,
    pub routine: RoutineId,
    pub pc: Pc,
    /// The kernel's own instruction: inside a function, the call that led there.
    pub kernel_pc: Pc,
    /// Tells apart the warp's calls in progress, each of which has its own registers.
    pub frame: usize,
}

impl At {
    /// The number of a lane's thread within its block.
    #[inline]
    pub fn thread(&self, lane: usize) -> u16 {
        (self.warp * WARP_SIZE + lane) as u16
    }
}

pub enum Event<'a> {
    BlockStart,
    /// The lanes reach an instruction, and the `enabled` ones pass its guard.
    /// Promised only to those who [need](crate::Needs) instructions or
    /// [follow](crate::Listener::follows) the warp.
    Instruction {
        instruction: &'a Instruction,
        enabled: Mask,
        /// The call's registers, before the instruction changes any.
        registers: &'a dyn RegisterFile,
    },
    /// Follows the `Instruction` of a conditional branch.
    Branch {
        taken: Mask,
    },
    /// An instruction has written a register. Promised only to those who need results.
    Result {
        register: Register,
        values: &'a PerLane<u64>,
    },
    Access(Access<'a>),
    /// Repeats an access of a `cp.async`, at that instruction, now that its lanes have waited for it.
    Landing(Access<'a>),
    /// The lanes enter a function, with these arguments.
    Call(Passage<'a>),
    /// The lanes leave a function, with these results. For a function that the driver supplies,
    /// this is at the call, there was no `Call`, and the results come from [`Register::ZERO`].
    Return(Passage<'a>),
    /// The buffer for printing, of so many bytes, is full.
    PrintingDropped {
        limit: usize,
    },
    Fence {
        semantics: Semantics,
        scope: Scope,
    },
    /// The job's accesses follow at once, though it may make them at any time until it is complete.
    Start(Job),
    /// The lanes pass their past on to those who will see the queue's next completion: by an arrival on
    /// an `mbarrier`, by starting a load that counts on one, or by committing `wgmma`s.
    Signal(Queue),
    PhaseEnd {
        mbarrier: u64,
        /// The bulk loads that count on it have landed, up to this [number](Job::number).
        landed: u64,
    },
    /// A wait has shown the lanes that the queue's jobs are complete, up to this number.
    Completion {
        queue: Queue,
        number: u64,
    },
    /// `fence.proxy.async`, which makes earlier writes visible to later jobs.
    ProxyFence,
    /// `wgmma.fence`, which does so for registers.
    WarpgroupFence,
    /// The lanes complete a warp instruction, each with its mask. `present` are all that reached
    /// one of its kind; those at another instruction get an event of their own, straight after.
    Collective {
        kind: Cooperation<'a>,
        masks: &'a PerLane<u32>,
        present: Mask,
    },
    /// The lanes reach a barrier. Those of a `bar.arrive` go on once their whole warp has.
    Arrival {
        barrier: usize,
    },
    Opening(Opening<'a>),
    Exit,
    /// Missing for the blocks that a fault cuts short.
    BlockEnd,
}

impl Event<'_> {
    /// Whether it can be a link in a chain that orders one thread's accesses before another's.
    #[inline]
    pub fn may_order_memory(&self) -> bool {
        match self {
            Self::Access(access) => access.semantics != Semantics::Weak,
            Self::Collective { kind, .. } => matches!(kind, Cooperation::Sync),
            Self::Fence { .. } | Self::Arrival { .. } | Self::Opening(_) => true,
            Self::Signal(_) | Self::PhaseEnd { .. } | Self::Completion { .. } => true,
            Self::BlockStart | Self::BlockEnd => true,
            _ => false,
        }
    }
}

pub trait RegisterFile {
    fn get(&self, register: Register, lane: usize) -> u64;

    fn read(&self, register: Register) -> PerLane<u64>;
}

impl Instruction {
    /// How many of its `reads`, from the first, its results depend on: a `wgmma` may ignore C.
    #[inline]
    pub fn reads_that_count(&self, registers: &dyn RegisterFile) -> usize {
        match (self.matrix, self.reads.last()) {
            (Some(Matrix::Product(product)), Some(&accumulates))
                if matches!(product.family, Family::Wgmma { .. })
                    && registers.get(accumulates, 0) as u32 == 0 =>
            {
                product.registers(Operand::A)
            }
            _ => self.reads.len(),
        }
    }
}

/// Values pass from the event's frame to another.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub frame: usize,
    /// The generic addresses at which the called function's local memory begins and ends.
    pub stack: [u64; 2],
    pub values: &'a [Passed],
}

pub struct Passed {
    pub from: Place,
    pub to: Place,
    pub bytes: u32,
    /// Up to the first eight bytes.
    pub values: PerLane<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    /// A generic address in local memory.
    Local(u64),
}

#[derive(Clone, Copy)]
pub enum Cooperation<'a> {
    /// `bar.warp.sync`, the only one that orders memory.
    Sync,
    /// Each lane takes the value of its source lane.
    Shuffle { sources: &'a PerLane<u8> },
    /// A vote, a match or a reduction: each lane's result depends on all in its mask.
    Combination,
}

/// A barrier opens.
#[derive(Clone, Copy)]
pub struct Opening<'a> {
    pub barrier: usize,
    /// The warps that came.
    pub arrived: Mask,
    /// Those of them that waited, and now go on.
    pub waiting: Mask,
    /// Every thread of the block has either waited here or exited.
    pub whole_block: bool,
    /// For each warp of the block, the lanes that have exited.
    pub exited: &'a [Mask],
}
