//! From what some blocks asked of the card, to the time of the whole launch.

use std::collections::BTreeMap;

use sim_events::{Shape, WARP_SIZE};
use sim_report::Location;
use sim_report::estimate::{Bound, Estimate, Limit, LineShare, Resources, Specification};

use crate::phases::overlapped;
use crate::timeline::Time;
use crate::traffic::{Memory, PIECE_BYTES, SECTOR_BYTES};
use crate::usage::Usage;

/// Data stays in the L2 cache from launch to launch up to the first share of its size, and not at all
/// from the second.
const FITS: [f64; 2] = [0.7, 1.1];
pub const SCHEDULERS: f64 = 4.0;
/// A sample whose blocks are more than so many times the average has caught a rare, long one.
const MISLED: f64 = 2.0;

/// How a kernel sits on a multiprocessor.
#[derive(Clone, Copy)]
pub struct Residence {
    pub resources: Resources,
    /// How many fit.
    pub blocks: u32,
    /// Of each.
    pub shared_bytes: u32,
}

pub struct Heard {
    pub lines: Vec<(Location, Usage)>,
    /// For each block, how long it would wait if it were alone.
    pub paths: Vec<Time>,
    pub longest: Option<Longest>,
    pub memory: Memory,
    /// The multiply-adds in a cycle that a multiprocessor has for the fastest type of float multiplied.
    pub tensor_peak: f64,
}

/// A block that is far longer than most. It stands for no other.
pub struct Longest {
    pub lines: Vec<(Location, Usage)>,
    pub time: Time,
    /// The length of the sample's blocks over that of all the launch's, on average.
    pub bias: f64,
}

/// What the whole launch asks of device memory.
struct Demand {
    /// Each piece that it touches, once for reading and once for writing.
    bytes: f64,
    /// The share of that which the launch before did not leave in the L2 cache.
    cold: f64,
    /// The nanoseconds of scattered accesses that come back to a piece after the L2 cache has lost it.
    misses: f64,
}

/// The share of so many bytes, used again and again in no order, that the L2 cache has no room for.
fn share_lost(bytes: f64, card: &Specification) -> f64 {
    (1.0 - FITS[0] * card.l2_bytes as f64 / bytes).max(0.0)
}

impl Demand {
    fn of(memory: &Memory, scale: f64, card: &Specification) -> Self {
        let (mut bytes, mut footprint, mut misses) = (0.0, 0.0, 0.0);
        let l2 = card.l2_bytes as f64;
        for buffer in &memory.footprints {
            let size = buffer.bytes.next_multiple_of(PIECE_BYTES) as f64;
            let asked = buffer
                .pieces
                .each_ref()
                .map(|it| (it.len() as u64 * PIECE_BYTES) as f64 * scale);
            bytes += asked[0].min(size) + asked[1].min(size);
            footprint += asked[0].max(asked[1]).min(size);
            let lost = share_lost(size, card);
            let rates = [
                card.scattered_per_ns.misses,
                card.scattered_per_ns.store_misses,
            ];
            for (scattered, rate) in buffer.scattered.into_iter().zip(rates) {
                misses +=
                    (scattered as f64 * scale - size / PIECE_BYTES as f64).max(0.0) * lost / rate;
            }
        }
        let cold = ((footprint / l2 - FITS[0]) / (FITS[1] - FITS[0])).clamp(0.0, 1.0);
        Self {
            bytes,
            cold,
            misses,
        }
    }
}

/// The cycles that `usage` keeps each pipe of one multiprocessor busy.
fn pipes(usage: &Usage, card: &Specification) -> [(Limit, f64); 7] {
    let (lanes, warp) = (&card.lanes, WARP_SIZE as f64);
    [
        (
            Limit::F32Pipe,
            (usage.single + usage.multiply) * warp / lanes.single,
        ),
        (Limit::F64Pipe, usage.double * warp / lanes.double),
        (
            Limit::IntegerPipe,
            usage.logic.max(usage.multiply) * warp / lanes.integer,
        ),
        (Limit::SpecialPipe, usage.special * warp / lanes.special),
        (Limit::TensorCores, usage.tensor),
        (Limit::ConstantCache, usage.constant),
        (Limit::TextureUnit, usage.texture),
    ]
}

/// The nanoseconds that the L2 cache takes over `usage`, by its bytes or, if they are scattered, its requests.
fn l2_time(usage: &Usage, card: &Specification) -> f64 {
    let (sector, scattered) = (SECTOR_BYTES as f64, &card.scattered_per_ns);
    overlapped([
        (usage.l2_reads * sector / card.l2_gb_per_s).max(usage.load_requests / scattered.loads),
        (usage.l2_writes * sector / card.l2_write_gb_per_s)
            .max(usage.store_requests / scattered.stores),
    ])
}

/// A line's weight in a limit.
fn weight(limit: Limit, usage: &Usage, card: &Specification) -> f64 {
    match limit {
        Limit::MemoryBandwidth => usage.pieces + usage.local_sectors / 2.0,
        Limit::L2Cache => l2_time(usage, card),
        Limit::L1Cache | Limit::SharedMemory => usage.l1 + usage.shared,
        Limit::Atomics => usage.atomic_passes,
        Limit::Latency | Limit::LongestBlock | Limit::TooFewBlocks => usage.waiting,
        Limit::Issue => usage.issue,
        Limit::Launch | Limit::BlockStarts => 0.0,
        pipe => (pipes(usage, card).into_iter().find(|it| it.0 == pipe)).map_or(0.0, |it| it.1),
    }
}

pub fn estimate(
    heard: &Heard,
    shape: Shape,
    card: &Specification,
    residence: Residence,
) -> Estimate {
    let (blocks, multiprocessors) = (shape.blocks() as f64, f64::from(card.multiprocessors));
    let bias = heard.longest.as_ref().map(|it| it.bias);
    let scale = blocks / heard.paths.len() as f64 / bias.filter(|&it| it > MISLED).unwrap_or(1.0);
    let mut all = Usage::default();
    heard
        .lines
        .iter()
        .for_each(|(_, usage)| all += &usage.times(scale));
    let demand = Demand::of(&heard.memory, scale, card);

    // The launch ends when the busiest multiprocessor does. Times are in nanoseconds.
    let share = (blocks / multiprocessors).ceil();
    let one = all.times(share / blocks);
    let cycle = 1.0 / card.clock_ghz;
    let wavefronts = if one.shared > one.l1 {
        Limit::SharedMemory
    } else {
        Limit::L1Cache
    };
    let wavefronts = vec![(wavefronts, (one.shared + one.l1) * cycle)];
    let issue = [(Limit::Issue, one.issue / SCHEDULERS)];
    let within = Vec::from_iter(
        (issue.into_iter().chain(pipes(&one, card))).map(|(limit, cycles)| (limit, cycles * cycle)),
    );

    let l2 = l2_time(&all, card).max(one.link * cycle);
    // The threads that are on the card at once reuse one stretch of local memory, which may not fit.
    let threads =
        blocks.min(multiprocessors * f64::from(residence.blocks)) * f64::from(shape.threads());
    let local = threads * f64::from(residence.resources.local_bytes);
    let local_bytes = all.local_sectors * SECTOR_BYTES as f64 * share_lost(local, card);
    let beyond = vec![
        (
            Limit::MemoryBandwidth,
            (demand.bytes * demand.cold + local_bytes) / card.memory_gb_per_s + demand.misses,
        ),
        (Limit::L2Cache, l2),
        (
            Limit::Atomics,
            heard
                .memory
                .busiest_slice(scale)
                .max(all.atomic_passes / card.scattered_per_ns.atomics),
        ),
    ];

    let blend = |[warm, cold]: Time| (warm + (cold - warm) * demand.cold) * cycle;
    let paths = heard.paths.iter().copied().map(blend);
    let (mean, longest) = (
        paths.clone().sum::<f64>() * scale / blocks,
        paths.fold(0.0, f64::max),
    );
    let waves = share / f64::from(residence.blocks.max(1));
    let latency = match &heard.longest {
        Some(block) => vec![
            (Limit::LongestBlock, blend(block.time).max(longest)),
            (Limit::Latency, mean * waves.ceil()),
        ],
        None => vec![(Limit::Latency, longest.max(mean * waves.ceil()))],
    };
    let starts = vec![(Limit::BlockStarts, blocks * card.block_ns)];

    let groups = [beyond, wavefronts, within, latency, starts];
    let greatest = |group: &Vec<(Limit, f64)>| group.iter().map(|it| it.1).fold(0.0, f64::max);
    let busy = overlapped(groups.iter().map(greatest));
    let launch = card.launch_us * 1e3;

    let bounds = groups
        .into_iter()
        .flatten()
        .chain([(Limit::Launch, launch)])
        .filter(|it| it.1 > 0.0);
    let mut bounds = Vec::from_iter(bounds.map(|(limit, time)| Bound {
        limit,
        ms: time / 1e6,
    }));
    bounds.sort_by(|a, b| b.ms.total_cmp(&a.ms));
    let cause = bounds[0].limit;
    let has_idle_card = blocks <= multiprocessors / 2.0
        && !matches!(
            cause,
            Limit::Launch | Limit::Atomics | Limit::MemoryBandwidth | Limit::LongestBlock
        );
    let warps = shape.threads().div_ceil(WARP_SIZE as u32) * residence.blocks;
    Estimate {
        card: card.name.clone(),
        is_card_measured: card.is_measured,
        has_unrun_blocks: false,
        ms: (launch + busy) / 1e6,
        limit: if has_idle_card {
            Limit::TooFewBlocks
        } else {
            cause
        },
        registers: residence.resources.registers,
        resources: residence.resources,
        threads_per_block: shape.threads(),
        shared_bytes: residence.shared_bytes,
        blocks_per_sm: residence.blocks,
        occupancy: f64::from(warps * WARP_SIZE as u32) / f64::from(card.threads_per_multiprocessor),
        waves,
        bounds,
        lines: costliest_lines(heard, cause, card),
        flops: all.flops,
        bytes: demand.bytes,
        peak_gflops: 2.0 * card.lanes.single * multiprocessors * card.clock_ghz,
        peak_tensor_gflops: 2.0 * heard.tensor_peak * multiprocessors * card.clock_ghz,
        peak_gb_per_s: card.memory_gb_per_s,
        peak_instructions_per_ns: SCHEDULERS * multiprocessors * card.clock_ghz,
        instructions: all.issue,
        launches: 1,
    }
}

fn costliest_lines(heard: &Heard, limit: Limit, card: &Specification) -> Vec<LineShare> {
    let mut lines: BTreeMap<&Location, Usage> = BTreeMap::new();
    let heard = match &heard.longest {
        Some(block) if limit == Limit::LongestBlock => &block.lines,
        _ => &heard.lines,
    };
    for (location, usage) in heard {
        *lines.entry(location).or_default() += usage;
    }
    let total: f64 = lines.values().map(|usage| weight(limit, usage, card)).sum();
    let line = |(location, usage): (&Location, Usage)| LineShare {
        location: location.clone(),
        share: weight(limit, &usage, card) / total,
    };
    LineShare::greatest(lines.into_iter().map(line).collect())
}
