//! What all the workers of one launch share.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use sim_events::{Mask, Needs, WARP_SIZE, coordinates};

use crate::card::Card;
use crate::gauge::Gauge;
use crate::launch::{Launch, Settings};
use crate::program::Program;
use crate::registers::Row;

/// Host memory that is aligned for any access.
#[derive(Default)]
pub struct Bytes(Vec<u128>);

impl Bytes {
    pub fn zeroed(bytes: usize) -> Self {
        Self(vec![0; bytes.div_ceil(16)])
    }

    pub fn pointer(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }

    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: these are the vector's own bytes, and any bytes make a valid `u128`.
        unsafe { std::slice::from_raw_parts_mut(self.pointer(), 16 * self.0.len()) }
    }
}

pub struct Grid<'a> {
    pub launch: &'a Launch<'a>,
    pub program: &'a Program,
    pub card: &'a Card,
    pub step_budget: u64,
    pub needs: Needs,
    /// Of a [shuffled](super::shuffle) order.
    pub seed: Option<u64>,
    /// How many cores run it.
    pub cores: usize,
    /// Blocks this small run side by side in one warp, provided the kernel cannot notice. From
    /// here on, such a pack counts as one block.
    pub blocks_per_pack: u32,
    pub packs: u64,
    /// For each warp of a block, `%tid.x`, `%tid.y` and `%tid.z`.
    pub thread_indices: Vec<[Row; 3]>,
    /// For each slot that the kernel can reach, its part of a block's shared memory.
    pub shared_slots: Vec<Option<Range<usize>>>,
    pub shared_bytes: usize,
    /// How many blocks the card runs at once, all of which may wait for one another.
    pub resident_blocks: usize,

    pub next_block: AtomicU64,
    /// How many blocks have started and not ended.
    pub seats_taken: AtomicUsize,
    pub gauge: &'a Gauge,
    /// The lowest block that has faulted, so that the report does not depend on timing.
    pub first_fault: AtomicU64,
    pub printed_bytes: AtomicUsize,
}

/// How many blocks would fit in one warp without the kernel noticing. Those that wait for each other
/// would notice that the card holds more of them.
pub fn blocks_per_pack(launch: &Launch<'_>) -> u32 {
    if launch.kernel.cooperates || launch.kernel.blocks_may_wait() {
        return 1;
    }
    (WARP_SIZE as u32 / launch.shape.threads()).max(1)
}

impl<'a> Grid<'a> {
    /// `needs` is `None` if nothing observes the launch.
    pub fn new(
        launch: &'a Launch<'a>,
        card: &'a Card,
        settings: Settings,
        gauge: &'a Gauge,
        needs: Option<Needs>,
    ) -> Self {
        let (shape, kernel) = (launch.shape, launch.kernel);
        let threads = shape.threads();
        let blocks_per_pack = match (needs, settings.seed) {
            (None, None) => blocks_per_pack(launch),
            _ => 1,
        };
        let index_of = |warp: u32, lane: usize| {
            coordinates(
                u64::from((warp * WARP_SIZE as u32 + lane as u32) % threads),
                shape.block,
            )
        };
        let thread_indices = (0..threads.div_ceil(WARP_SIZE as u32)).map(|warp| {
            let indices: [_; WARP_SIZE] = std::array::from_fn(|lane| index_of(warp, lane));
            std::array::from_fn(|axis| indices.map(|index| index[axis]))
        });

        let variables = &launch.module.variables.shared;
        let mut shared_slots = vec![None; variables.len()];
        let mut shared_bytes = 0;
        for &slot in &kernel.shared_slots {
            let bytes = variables[slot]
                .bytes
                .unwrap_or(shape.dynamic_shared_bytes.into()) as usize;
            shared_slots[slot] = Some(shared_bytes..shared_bytes + bytes);
            shared_bytes += bytes.next_multiple_of(16);
        }

        let needs = needs.unwrap_or_default();
        let packs = shape.blocks().div_ceil(blocks_per_pack.into());
        let must_repeat = needs.one_core || needs.sample || settings.seed.is_some();
        let cores = if must_repeat || !launch.module.variables.memory.is_whole_words() {
            1
        } else {
            packs.min(settings.cores.get() as u64) as usize
        };
        let shared_per_block = kernel.static_shared_bytes + shape.dynamic_shared_bytes;
        Self {
            launch,
            program: &launch.module.program,
            card,
            // In a shuffled order, each lane of a warp may take the steps by itself.
            step_budget: (settings.steps)
                .saturating_mul(settings.seed.map_or(1, |_| WARP_SIZE as u64)),
            needs,
            seed: settings.seed,
            cores,
            blocks_per_pack,
            packs,
            thread_indices: thread_indices.collect(),
            shared_slots,
            shared_bytes,
            resident_blocks: (card.multiprocessors
                * card.resident_blocks(threads, shared_per_block.into(), 0))
                as usize,
            next_block: 0.into(),
            seats_taken: 0.into(),
            gauge,
            first_fault: u64::MAX.into(),
            printed_bytes: 0.into(),
        }
    }

    /// Makes room on the card for one more block, unless it is full.
    pub fn take_seat(&self) -> bool {
        let one_more = |taken: usize| (taken < self.resident_blocks.max(1)).then_some(taken + 1);
        !self.counts_seats() || (self.seats_taken.try_update(Relaxed, Relaxed, one_more)).is_ok()
    }

    pub fn leave_seat(&self) {
        if self.counts_seats() {
            self.seats_taken.fetch_sub(1, Relaxed);
        }
    }

    /// Only blocks that can wait for each other could tell.
    fn counts_seats(&self) -> bool {
        self.launch.kernel.blocks_may_wait()
    }

    /// The launch's own blocks that make up a pack.
    pub fn blocks_of(&self, pack: u64) -> Range<u64> {
        let per_pack = u64::from(self.blocks_per_pack);
        pack * per_pack..self.launch.shape.blocks().min((pack + 1) * per_pack)
    }

    /// The lanes of one warp of a block that hold a thread.
    pub fn lanes(&self, block: u64, warp: usize) -> Mask {
        let Range { start, end } = self.blocks_of(block);
        let threads = (end - start) as usize * self.launch.shape.threads() as usize;
        Mask::below(threads - warp * WARP_SIZE)
    }

    /// `%ctaid.x`, `%ctaid.y` and `%ctaid.z` for the lanes of a block.
    pub fn block_indices(&self, block: u64) -> [Row; 3] {
        let shape = self.launch.shape;
        let mut index = coordinates(block * u64::from(self.blocks_per_pack), shape.grid);
        let mut rows = index.map(|coordinate| [coordinate; WARP_SIZE]);
        let threads = shape.threads() as usize;
        for packed in 1..self.blocks_per_pack as usize {
            for (coordinate, extent) in index.iter_mut().zip(shape.grid) {
                *coordinate += 1;
                if *coordinate < extent {
                    break;
                }
                *coordinate = 0;
            }
            for (row, coordinate) in rows.iter_mut().zip(index) {
                row[packed * threads..][..threads].fill(coordinate);
            }
        }
        rows
    }
}
