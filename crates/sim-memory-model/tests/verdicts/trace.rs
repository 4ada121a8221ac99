//! An execution, as a list of steps, and what the detector makes of it.

use sim_memory_model::{
    Access, Cause, Detector, Memory, Operation, Ordering, Scope, Strength, Warp,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Thread {
    pub block: u64,
    pub warp: usize,
    pub lane: usize,
}

impl Thread {
    pub fn alone(self) -> Warp {
        Warp {
            block: self.block,
            index: self.warp,
            lanes: 1 << self.lane,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Location {
    pub is_shared: bool,
    pub offset: u64,
    pub bytes: u32,
}

/// Each read returns the latest write. Blocks have [`WARPS`] warps of [`LANES`] lanes.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    /// All the lanes use the one location.
    Access(Warp, Location, Operation, Strength),
    Fence(Warp, Ordering, Scope),
    SyncWarp(Warp),
    Barrier {
        block: u64,
    },
    /// The masks are of warps. Those that wait have also arrived.
    PartialBarrier {
        block: u64,
        arrived: u32,
        waiting: u32,
    },
    End {
        block: u64,
    },
}

pub const BLOCKS: u64 = 4;
pub const WARPS: usize = 3;
pub const LANES: usize = 3;

/// The first step that races with earlier ones.
#[derive(Debug)]
pub struct Verdict {
    pub step: usize,
    pub rivals: Vec<usize>,
    pub cause: Cause,
}

pub fn detect(steps: &[Step]) -> Option<Verdict> {
    let (mut detector, mut races) = (Detector::default(), Vec::new());
    (0..BLOCKS).for_each(|block| detector.start_block(block).unwrap());
    for (index, &step) in steps.iter().enumerate() {
        match step {
            Step::Access(warp, location, operation, strength) => {
                let (memory, base) = match location.is_shared {
                    true => (Memory::Shared(0), 0x1000),
                    false => (Memory::Global(0), 0x2000),
                };
                let access = Access {
                    warp,
                    site: index as u32,
                    memory,
                    base,
                    addresses: &[base + location.offset; 32],
                    bytes: location.bytes,
                    operation,
                    strength,
                };
                detector.access(&access, &mut races).unwrap();
            }
            Step::Fence(warp, ordering, scope) => detector.fence(warp, ordering, scope),
            Step::SyncWarp(warp) => detector.sync_warp(warp),
            Step::Barrier { block } => detector.open_for_block(block, 0),
            Step::PartialBarrier {
                block,
                arrived,
                waiting,
            } => {
                for index in (0..WARPS).filter(|warp| arrived >> warp & 1 != 0) {
                    let lanes = (1 << LANES) - 1;
                    detector.arrive(
                        Warp {
                            block,
                            index,
                            lanes,
                        },
                        1,
                    );
                }
                detector.open_for_warps(block, 1, waiting);
            }
            Step::End { block } => detector.end_block(block),
        }
        if let Some(first) = races.first() {
            return Some(Verdict {
                step: index,
                rivals: races.iter().map(|it| it.earlier.site as usize).collect(),
                cause: detector.explain(first),
            });
        }
    }
    None
}
