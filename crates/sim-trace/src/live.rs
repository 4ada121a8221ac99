//! The registers and the memory that a story still depends on, and which of its steps do.

use std::ops::{BitOr, BitOrAssign, Range};

use fnv::FnvHashMap;
use sim_events::{Mask, PerLane, RowId};

/// The steps that depend on something, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Owners {
    pub as_data: u64,
    pub as_index: u64,
    /// A NaN or an infinity has gone from here to the story's element, without a break.
    pub is_non_finite: bool,
}

impl Owners {
    pub fn is_empty(self) -> bool {
        self.as_data | self.as_index == 0
    }
}

impl BitOr for Owners {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            as_data: self.as_data | other.as_data,
            as_index: self.as_index | other.as_index,
            is_non_finite: self.is_non_finite | other.is_non_finite,
        }
    }
}

impl BitOrAssign for Owners {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// A warp, and one of its calls.
pub type FrameId = (u8, u16);

/// One block's.
#[derive(Default)]
pub struct Registers(FnvHashMap<(FrameId, RowId), Row>);

/// The lanes that have owners, and who those are.
type Row = (Mask, Box<PerLane<Owners>>);

impl Registers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lanes(&self, frame: FrameId, row: RowId) -> Mask {
        self.0.get(&(frame, row)).map_or(Mask::NONE, |it| it.0)
    }

    pub fn get(&self, frame: FrameId, row: RowId, lane: usize) -> Owners {
        self.0
            .get(&(frame, row))
            .map(|it| it.1[lane])
            .unwrap_or_default()
    }

    /// `lanes` wrote the row. Adds to `owners` those that waited for it.
    pub fn take(&mut self, frame: FrameId, row: RowId, lanes: Mask, owners: &mut PerLane<Owners>) {
        let Some((live, all)) = self.0.get_mut(&(frame, row)) else {
            return;
        };
        for lane in (*live & lanes).lanes() {
            owners[lane] |= std::mem::take(&mut all[lane]);
        }
        *live -= lanes;
        if live.is_empty() {
            self.0.remove(&(frame, row));
        }
    }

    /// `lanes` read the row, for `owners`.
    pub fn add(&mut self, frame: FrameId, row: RowId, lanes: Mask, owners: &PerLane<Owners>) {
        let lanes = lanes.filter(|lane| !owners[lane].is_empty());
        if lanes.is_empty() || row == RowId::ZERO {
            return;
        }
        let (live, all) = self.0.entry((frame, row)).or_default();
        *live |= lanes;
        lanes.lanes().for_each(|lane| all[lane] |= owners[lane]);
    }
}

/// One byte that is waited for.
#[derive(Clone, Copy, Default)]
pub struct Byte {
    pub owners: Owners,
    /// Where a kernel read it: the launch, and the address, which a copy may since have changed.
    pub read_at: Option<(u32, u64)>,
}

/// Its bytes share what is known of them.
#[derive(Clone, Copy, Default)]
struct Word {
    bytes: u8,
    first: Byte,
}

/// Global memory, or one block's shared memory, or one thread's local memory.
#[derive(Default)]
pub struct Memory(FnvHashMap<u64, Word>);

/// Each word that the range meets, with a bit for each of its bytes that does.
fn words(range: Range<u64>) -> impl Iterator<Item = (u64, u8)> {
    (range.start / 4..range.end.div_ceil(4)).map(move |word| (word, bytes_within(word, &range)))
}

fn bytes_within(word: u64, range: &Range<u64>) -> u8 {
    let [first, last] = [range.start, range.end].map(|at| at.saturating_sub(4 * word).min(4));
    (1 << last) - (1 << first)
}

impl Memory {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `byte` tells of the range's first byte.
    pub fn add(&mut self, range: Range<u64>, byte: Byte) {
        for (number, bytes) in words(range.clone()) {
            let word = self.0.entry(number).or_default();
            let shift = (4 * number).wrapping_sub(range.start);
            word.bytes |= bytes;
            word.first.owners |= byte.owners;
            word.first.read_at =
                (byte.read_at).map(|(launch, at)| (launch, at.wrapping_add(shift)));
        }
    }

    pub fn owners(&self, range: Range<u64>) -> Owners {
        let waited_for = |(number, bytes)| self.0.get(&number).filter(|it| it.bytes & bytes != 0);
        (words(range).filter_map(waited_for))
            .fold(Owners::default(), |all, it| all | it.first.owners)
    }

    /// The range has been written. Gives each byte of it that was waited for.
    pub fn take(&mut self, range: Range<u64>, mut each: impl FnMut(u64, Byte)) {
        let mut take_from = |number: u64, word: &mut Word| {
            let taken = word.bytes & bytes_within(number, &range);
            for byte in (0..4).filter(|byte| taken >> byte & 1 != 0) {
                let read_at =
                    (word.first.read_at).map(|(launch, at)| (launch, at.wrapping_add(byte)));
                each(
                    4 * number + byte,
                    Byte {
                        read_at,
                        ..word.first
                    },
                );
            }
            word.bytes &= !taken;
            word.bytes != 0
        };
        if (range.end - range.start) / 4 > self.0.capacity() as u64 {
            return self.0.retain(|&number, word| take_from(number, word));
        }
        for (number, _) in words(range.clone()) {
            if self
                .0
                .get_mut(&number)
                .is_some_and(|word| !take_from(number, word))
            {
                self.0.remove(&number);
            }
        }
    }
}

#[derive(Default)]
pub struct Block {
    pub registers: Registers,
    pub shared: Memory,
    /// By warp and lane.
    pub local: FnvHashMap<(u8, usize), Memory>,
}

impl Block {
    pub fn is_idle(&self) -> bool {
        self.registers.is_empty()
            && self.shared.is_empty()
            && self.local.values().all(Memory::is_empty)
    }
}
