//! What was recorded: launches, cut into stints of one block, and the host's copies between them.

use std::collections::BTreeSet;
use std::sync::Arc;

use fnv::FnvHashMap;
use sim_events::{
    Buffer, HostWork, Instruction, Intent, Mask, PerLane, Place, Route, Shape, Space, WARP_SIZE,
    coordinates,
};
use sim_report::side_by_side::Input;
use sim_report::{Location, ThreadId};

/// A block, by its launch's number in the recording and its own in the grid.
pub type BlockId = (usize, u64);

/// The blocks whose details are kept, however long ago they ran.
pub type Focus = BTreeSet<BlockId>;

#[derive(Default)]
pub struct Recording {
    pub(crate) launches: Vec<Launch>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) timeline: Vec<Moment>,
    /// Where the lanes of an access lie, from the first. Most accesses repeat a few of these.
    pub(crate) patterns: Vec<PerLane<u64>>,
    /// It grew too long even without its details, and lacks its end.
    pub(crate) is_cut: bool,
}

pub(crate) struct Launch {
    pub kernel: String,
    pub shape: Shape,
    /// Those that its arguments point into, and then those that it touched.
    pub buffers: Vec<Buffer>,
    pub routines: FnvHashMap<u16, Arc<Code>>,
    /// The timeline's length when it ended.
    pub end: usize,
}

pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    pub locations: Vec<Location>,
}

pub(crate) enum Moment {
    Host(HostWork),
    Stint(Stint),
}

/// What one block did while no other ran.
pub(crate) struct Stint {
    pub block: BlockId,
    /// If not, it has only its writes to global memory, with no values.
    pub is_detailed: bool,
    pub entries: Vec<Entry>,
    pub accesses: Vec<Access>,
    /// The data of the accesses: for each of 32 lanes, its bytes in whole words.
    pub words: Vec<u32>,
    pub rarities: Vec<Rarity>,
}

/// Some lanes of a warp, at one instruction.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub pc: u32,
    pub routine: u16,
    pub frame: u16,
    pub warp: u8,
    pub lanes: Mask,
    pub act: Act,
}

#[derive(Clone, Copy)]
pub(crate) enum Act {
    /// From registers to registers, or from nothing that is followed.
    Compute,
    /// These lanes take the first operand, and the others the second.
    Select(Mask),
    /// An instruction on matrices, for which so many of the registers that it reads count.
    Matrix(u32),
    /// Arithmetic on floats, which these lanes ended with a NaN or an infinity.
    Float(Mask),
    Access(u32),
    Rarity(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub base: u64,
    pub pattern: u32,
    /// Where its values start among the words: what was read, and then what was written.
    pub words: u32,
    pub failed: Mask,
    /// The lanes that read where a copy had not landed.
    pub early: Mask,
    pub bytes: u8,
    pub element_bytes: u8,
    pub intent: Intent,
    pub space: Space,
    pub route: Route,
}

pub(crate) enum Rarity {
    /// Each lane takes the value of its source lane.
    Shuffle {
        sources: PerLane<u8>,
        values: Box<PerLane<u64>>,
    },
    /// A vote, a match or a reduction, among these lanes for each.
    Combination {
        members: Box<PerLane<u32>>,
        values: Box<PerLane<u64>>,
    },
    /// Arguments or results pass to `frame`: from where, to where, and how many bytes.
    Passage {
        frame: u16,
        values: Vec<(Place, Place, u32)>,
    },
    /// The instruction just before made a NaN out of numbers, or an infinity out of finite ones.
    Birth {
        operands: Vec<PerLane<u64>>,
        results: Box<PerLane<u64>>,
    },
}

impl Launch {
    pub fn buffer_at(&self, address: u64) -> Option<usize> {
        self.buffers.iter().position(|it| it.contains(address))
    }

    pub fn thread(&self, block: u64, warp: u8, lane: usize) -> ThreadId {
        let thread = usize::from(warp) * WARP_SIZE + lane;
        ThreadId {
            block: coordinates(block, self.shape.grid),
            thread: coordinates(thread as u64, self.shape.block),
        }
    }
}

impl Stint {
    pub fn of(block: BlockId) -> Self {
        Self {
            block,
            is_detailed: true,
            entries: Vec::new(),
            accesses: Vec::new(),
            words: Vec::new(),
            rarities: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Moment>()
            + size_of_val(&self.entries[..])
            + size_of_val(&self.accesses[..])
            + size_of_val(&self.words[..])
            + self.rarities.len() * size_of::<PerLane<u64>>()
    }

    /// Keeps only what shows which block to record again.
    pub fn drop_details(&mut self) {
        let mut kept = Self::of(self.block);
        kept.is_detailed = false;
        for &entry in &self.entries {
            if let Act::Access(index) = entry.act
                && let access = self.accesses[index as usize]
                && access.space == Space::Global
                && access.intent != Intent::Read
            {
                let act = Act::Access(kept.accesses.len() as u32);
                kept.entries.push(Entry { act, ..entry });
                kept.accesses.push(access);
            }
        }
        *self = kept;
    }

    /// A lane's bytes, as they were before the access or, if `after`, as it left them.
    pub fn value(&self, access: &Access, lane: usize, after: bool) -> u128 {
        let each = usize::from(access.bytes).div_ceil(4);
        let skipped = usize::from(after && access.intent == Intent::Update) * WARP_SIZE;
        let words = &self.words[access.words as usize + (skipped + lane) * each..][..each];
        (words.iter().rev()).fold(0, |value, &word| value << 32 | u128::from(word))
    }
}
