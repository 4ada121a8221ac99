//! Counts what each source line costs, by the rules that Nsight Compute's `l1tex` metrics follow.
//!
//! It counts PTX instructions. NVIDIA's assembler may still merge neighbouring accesses into a wider
//! one, and there is no model of the caches.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sim_events::{
    Access, At, Event, Intent, LaunchView, Listener, Mask, Matrix, Needs, Observed, Observer,
    Origin, Queue, Route, Space, WARP_SIZE, Watch,
};
use sim_report::{
    AccessKind, AccessSample, BranchSample, Counters, LineProfile, Location, Workload,
};

const SECTOR_BYTES: u64 = 32;

pub struct Profiler;

impl Observer for Profiler {
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        Box::new(Profile {
            launch,
            tallies: Vec::new(),
            accesses: FxHashMap::default(),
            workload: Workload::default(),
        })
    }
}

/// The counts of one launch.
struct Profile<'a> {
    launch: &'a dyn LaunchView,
    /// By line of the PTX, which linked texts can have in common.
    tallies: Vec<Vec<Tally>>,
    /// Each thread's accesses to global memory, for the blocks that are running.
    accesses: FxHashMap<u64, Vec<u64>>,
    workload: Workload,
}

struct Tally {
    origin: Origin,
    counters: Counters,
    costliest: Option<AccessSample>,
    branch: Option<BranchSample>,
}

impl Listener for Profile<'_> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        if let Event::Access(access) = event
            && access.space == Space::Global
            && !access.route.is_of_job()
        {
            self.count_by_thread(at, access.intent);
        }
        match event {
            Event::BlockEnd => drop(self.accesses.remove(&at.block)),
            Event::Instruction {
                instruction,
                enabled,
                ..
            } => {
                let counters = &mut self.tally(at.origin).counters;
                counters.instructions += 1;
                counters.active_lanes += u64::from(at.lanes.count());
                if let Some(Matrix::Product(product)) = &instruction.matrix
                    && !enabled.is_empty()
                {
                    counters.tensor_instructions += 1;
                    counters.tensor_operations += 2 * product.multiply_adds();
                }
            }
            Event::Start(job) => {
                let counters = &mut self.tally(at.origin).counters;
                match job.queue {
                    Queue::Mbarrier(_) => counters.bulk_load_bytes += job.bytes,
                    _ => counters.bulk_store_bytes += job.bytes,
                }
            }
            Event::Branch { taken } => {
                let (tally, sample) = (
                    self.tally(at.origin),
                    BranchSample {
                        active: at.lanes.0,
                        taken: taken.0,
                    },
                );
                tally.counters.branches += 1;
                tally.counters.divergent_branches += u64::from(sample.minority() > 0);
                if tally
                    .branch
                    .is_none_or(|known| known.minority() < sample.minority())
                {
                    tally.branch = Some(sample);
                }
            }
            // These are no requests of the warp's.
            Event::Access(access)
                if matches!(
                    access.route,
                    Route::Texture | Route::SystemCall | Route::Mbarrier
                ) || access.route.is_of_job()
                    || access.route == Route::AsyncCopy && access.bytes == 1 => {}
            Event::Access(access) => self.tally(at.origin).request(access, at.lanes),
            _ => {}
        }
    }
}

impl Profile<'_> {
    fn count_by_thread(&mut self, at: &At, intent: Intent) {
        let threads = self.accesses.entry(at.block).or_default();
        threads.resize(threads.len().max((at.warp + 1) * WARP_SIZE), 0);
        for lane in at.lanes.lanes() {
            let own = &mut threads[usize::from(at.thread(lane))];
            *own += 1;
            self.workload.global_accesses += 1;
            self.workload.global_atomics += u64::from(intent == Intent::Update);
            self.workload.by_busiest_thread = self.workload.by_busiest_thread.max(*own);
        }
    }

    #[inline(always)]
    fn tally(&mut self, origin: Origin) -> &mut Tally {
        let line = origin.ptx_line as usize;
        if line >= self.tallies.len() {
            self.tallies.resize_with(line + 1, Vec::new);
        }
        let tallies = &mut self.tallies[line];
        match tallies.iter().position(|tally| tally.origin == origin) {
            Some(index) => &mut tallies[index],
            None => tallies.push_mut(Tally {
                origin,
                counters: Counters::default(),
                costliest: None,
                branch: None,
            }),
        }
    }
}

impl Watch for Profile<'_> {
    /// What a polling loop costs depends on the order of the blocks, so only one core repeats it.
    fn needs(&self) -> Needs {
        Needs {
            instructions: true,
            results: false,
            one_core: true,
            sample: false,
        }
    }

    fn listeners(&mut self, _cores: usize) -> Vec<&mut dyn Listener> {
        vec![self]
    }

    fn finish(self: Box<Self>, observed: &mut Observed) {
        let mut lines: BTreeMap<Location, LineProfile> = BTreeMap::new();
        for Tally {
            origin,
            counters,
            costliest,
            branch,
        } in self.tallies.into_iter().flatten()
        {
            let line = LineProfile {
                location: self.launch.locate(origin),
                counters,
                accesses: Vec::from_iter(costliest),
                branch,
            };
            match lines.get_mut(&line.location) {
                Some(known) => known.absorb(line),
                None => drop(lines.insert(line.location.clone(), line)),
            }
        }
        observed.workload = self.workload;
        observed.lines.extend(lines.into_values());
    }
}

/// The card interleaves the lanes' local memory, so a sector has the same word of eight neighbours.
fn local_sectors(access: &Access<'_>, lanes: Mask) -> u64 {
    let sector = |lane: usize| (access.addresses[lane] as u32 / 4, lane / 8);
    let mut sectors = [(0, 0); WARP_SIZE];
    let sectors = &mut sectors[..lanes.count() as usize];
    (sectors.iter_mut().zip(lanes.lanes())).for_each(|(slot, lane)| *slot = sector(lane));
    sectors.sort_unstable();
    sectors.chunk_by(|a, b| a == b).count() as u64 * u64::from(access.bytes.div_ceil(4))
}

impl Tally {
    fn request(&mut self, access: &Access<'_>, lanes: Mask) {
        let mut sorted = [0; WARP_SIZE];
        let sorted = &mut sorted[..lanes.count() as usize];
        sorted
            .iter_mut()
            .zip(lanes.lanes())
            .for_each(|(slot, lane)| *slot = access.addresses[lane]);
        sorted.sort_unstable();
        let distinct = |unit: u64| sorted.chunk_by(|a, b| a / unit == b / unit).count() as u64;

        let counters = &mut self.counters;
        let is_load = access.intent == Intent::Read;
        let (kind, cost) = match access.space {
            Space::Global | Space::Shared if access.intent == Intent::Update => {
                counters.atomic_requests += 1;
                counters.atomic_collisions += sorted.len() as u64 - distinct(1);
                (
                    AccessKind::Atomic,
                    sorted
                        .chunk_by(u64::eq)
                        .map(<[u64]>::len)
                        .max()
                        .unwrap_or(0) as u64,
                )
            }
            Space::Global => {
                let sectors = distinct(SECTOR_BYTES);
                counters.global_excess_sectors +=
                    sectors - (distinct(1) * u64::from(access.bytes)).div_ceil(SECTOR_BYTES);
                let (kind, requests, total) = match is_load {
                    true => (
                        AccessKind::GlobalLoad,
                        &mut counters.global_load_requests,
                        &mut counters.global_load_sectors,
                    ),
                    false => (
                        AccessKind::GlobalStore,
                        &mut counters.global_store_requests,
                        &mut counters.global_store_sectors,
                    ),
                };
                (*requests, *total) = (*requests + 1, *total + sectors);
                (kind, sectors)
            }
            Space::Shared => {
                let (wavefronts, conflicts) = access.wavefronts(lanes);
                counters.bank_conflicts += conflicts;
                let (kind, requests, total) = match is_load {
                    true => (
                        AccessKind::SharedLoad,
                        &mut counters.shared_load_requests,
                        &mut counters.shared_load_wavefronts,
                    ),
                    false => (
                        AccessKind::SharedStore,
                        &mut counters.shared_store_requests,
                        &mut counters.shared_store_wavefronts,
                    ),
                };
                (*requests, *total) = (*requests + 1, *total + wavefronts);
                (kind, wavefronts)
            }
            Space::Constant => {
                counters.constant_requests += 1;
                counters.constant_passes += distinct(1);
                (AccessKind::ConstantLoad, distinct(1))
            }
            Space::Local => {
                let (requests, sectors) = match is_load {
                    true => (
                        &mut counters.local_load_requests,
                        &mut counters.local_load_sectors,
                    ),
                    false => (
                        &mut counters.local_store_requests,
                        &mut counters.local_store_sectors,
                    ),
                };
                *requests += 1;
                *sectors += local_sectors(access, lanes);
                return;
            }
            _ => return,
        };
        if self
            .costliest
            .as_ref()
            .is_none_or(|known| u64::from(known.cost) < cost)
        {
            let base = sorted[0] / 128 * 128;
            let offsets = (0..WARP_SIZE)
                .map(|lane| lanes.contains(lane).then(|| access.addresses[lane] - base));
            self.costliest = Some(AccessSample {
                kind,
                bytes_per_lane: access.bytes,
                offsets: offsets.collect(),
                cost: cost as u32,
            });
        }
    }
}
