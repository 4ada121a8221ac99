//! What a warp's accesses ask of the L1 cache, the L2 cache and device memory.

use fnv::{FnvHashMap, FnvHashSet};
use sim_events::{Intent, LaunchView, Mask, PerLane, WARP_SIZE};

pub const SECTOR_BYTES: u64 = 32;
/// Device memory is read and written in pieces of two sectors.
pub const PIECE_BYTES: u64 = 64;
pub const LINE_BYTES: u64 = 128;
/// So many neighbouring bytes belong to one slice of the L2 cache, which makes one atomic pass at a time.
const SLICE_BYTES: u64 = 512;
/// A request for so many lines has little locality left.
const SCATTERED_LINES: usize = 8;

/// One request's addresses, in increasing order.
pub struct Request {
    sorted: PerLane<u64>,
    count: usize,
}

impl Request {
    pub fn of(lanes: Mask, address: impl Fn(usize) -> u64) -> Self {
        let mut sorted = [0; WARP_SIZE];
        sorted
            .iter_mut()
            .zip(lanes.lanes())
            .for_each(|(slot, lane)| *slot = address(lane));
        let count = lanes.count() as usize;
        sorted[..count].sort_unstable();
        Self { sorted, count }
    }

    /// The addresses in each aligned `unit` of bytes that has some.
    pub fn by(&self, unit: u64) -> impl Iterator<Item = &[u64]> {
        self.sorted[..self.count].chunk_by(move |a, b| a / unit == b / unit)
    }

    /// Each line, with a bit for each of its sectors.
    pub fn lines(&self) -> impl Iterator<Item = (u64, u8)> {
        let sector = |all: u8, address: &u64| all | 1 << (address % LINE_BYTES / SECTOR_BYTES);
        (self.by(LINE_BYTES)).map(move |line| (line[0] / LINE_BYTES, line.iter().fold(0, sector)))
    }

    /// The most lanes at one of these addresses.
    pub fn deepest(addresses: &[u64]) -> usize {
        addresses
            .chunk_by(u64::eq)
            .map(<[u64]>::len)
            .max()
            .unwrap_or(0)
    }
}

/// One block's share of the L1 cache.
///
/// The simulator runs a block's warps one after another, and the card side by side. So a line's age is
/// counted in the lines that its own warp has brought in since.
#[derive(Default)]
pub struct L1(FnvHashMap<u64, Line>);

#[derive(Clone, Copy, Default)]
struct Line {
    sectors: u8,
    warp: u8,
    /// The barriers that the block had passed, and the lines that the warp had brought in.
    phase: u32,
    position: u32,
}

pub struct Lookup {
    pub missed_sectors: u32,
    /// Some line is not there yet, though another warp may have asked for it.
    pub waits: bool,
}

impl L1 {
    /// `reach` is how many lines a warp can bring in before it loses the first.
    pub fn read(
        &mut self,
        request: &Request,
        (warp, phase): (u8, u32),
        position: &mut u32,
        reach: u32,
    ) -> Lookup {
        let mut lookup = Lookup {
            missed_sectors: 0,
            waits: false,
        };
        let now = *position;
        for (number, sectors) in request.lines() {
            let line = self.0.entry(number).or_default();
            if line.position.abs_diff(now) > reach {
                line.sectors = 0;
            }
            let is_new = line.sectors == 0 || line.warp != warp && line.phase == phase;
            let missed = sectors & !line.sectors;
            lookup.missed_sectors += missed.count_ones();
            lookup.waits |= is_new || missed != 0;
            *position += u32::from(is_new);
            *line = Line {
                sectors: line.sectors | sectors,
                warp,
                phase,
                position: now,
            };
        }
        lookup
    }
}

/// What the heard blocks touched of one buffer.
pub struct Footprint {
    start: u64,
    pub bytes: u64,
    /// For reads, and for writes.
    pub pieces: [FnvHashSet<u64>; 2],
    /// Of those pieces, the ones that a scattered request touched first.
    pub scattered: [u64; 2],
}

#[derive(Default)]
pub struct Memory {
    pub footprints: Vec<Footprint>,
    /// For each slice, the nanoseconds of its atomic passes.
    slices: FnvHashMap<u64, Slice>,
}

#[derive(Default)]
struct Slice {
    nanoseconds: f64,
    latest_block: u64,
    blocks: u64,
}

impl Memory {
    /// Gives how many pieces were new.
    pub fn touch(&mut self, request: &Request, intent: Intent, launch: &dyn LaunchView) -> usize {
        /// The heap can have a million blocks.
        const MOST_BUFFERS: usize = 64;
        let first = request.sorted[0];
        let known = (self.footprints.iter()).position(|it| first.wrapping_sub(it.start) < it.bytes);
        let Some(number) = known.or_else(|| {
            let buffer =
                (self.footprints.len() < MOST_BUFFERS).then(|| launch.buffer_at(first))??;
            self.footprints.push(Footprint {
                start: buffer.start,
                bytes: buffer.bytes,
                pieces: Default::default(),
                scattered: [0; 2],
            });
            Some(self.footprints.len() - 1)
        }) else {
            return 0;
        };
        let footprint = &mut self.footprints[number];
        let is_scattered = request.by(LINE_BYTES).count() >= SCATTERED_LINES;
        let mut total = 0;
        for (side, is_used) in [intent != Intent::Write, intent != Intent::Read]
            .into_iter()
            .enumerate()
        {
            let pieces = request.by(PIECE_BYTES).map(|piece| piece[0] / PIECE_BYTES);
            let new = pieces
                .filter(|&piece| is_used && footprint.pieces[side].insert(piece))
                .count();
            footprint.scattered[side] += if is_scattered { new as u64 } else { 0 };
            total += new;
        }
        total
    }

    /// Notes an atomic of `block`, each of whose passes takes so long, and gives the passes.
    pub fn update(
        &mut self,
        request: &Request,
        block: u64,
        is_combined: bool,
        nanoseconds: f64,
    ) -> usize {
        let mut total = 0;
        for sector in request.by(SECTOR_BYTES) {
            let passes = if is_combined {
                1
            } else {
                Request::deepest(sector)
            };
            let slice = self.slices.entry(sector[0] / SLICE_BYTES).or_default();
            slice.nanoseconds += passes as f64 * nanoseconds;
            slice.blocks += u64::from(slice.blocks == 0 || slice.latest_block != block);
            slice.latest_block = block;
            total += passes;
        }
        total
    }

    /// The busiest slice's nanoseconds, when each heard block stands for `scale`. One that only a
    /// single block used is taken to be that block's own.
    pub fn busiest_slice(&self, scale: f64) -> f64 {
        let time = |slice: &Slice| slice.nanoseconds * if slice.blocks > 1 { scale } else { 1.0 };
        self.slices.values().map(time).fold(0.0, f64::max)
    }
}
