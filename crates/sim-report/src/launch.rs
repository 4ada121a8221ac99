//! What one launch did.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::estimate::Estimate;
use crate::spills::Spills;
use crate::trace::Trace;
use crate::{Finding, Location};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchReport {
    pub kernel: String,
    /// The sum over `lines`. All zero unless the launch was profiled.
    pub counters: Counters,
    /// In order of file and line.
    pub lines: Vec<LineProfile>,
    pub findings: Vec<Finding>,
    /// Findings that fail nothing.
    pub warnings: Vec<Finding>,
    /// Set if the check left blocks out.
    pub sample: Option<Sample>,
    pub estimate: Option<Estimate>,
    /// For a larger grid of such blocks, if that was asked for.
    #[serde(skip)]
    pub grown_estimate: Option<Estimate>,
    /// Set if NVIDIA's assembler has been asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spills: Option<Spills>,
    /// Only the blocks that the estimate needed were run, so the launch's outputs mean nothing.
    pub is_only_estimated: bool,
    /// An axis on which the kernel reads an index, and which the launch lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub absent_axis: Option<char>,
    #[serde(skip)]
    pub workload: Workload,
    /// Of the blocks that were asked for.
    #[serde(skip)]
    pub traces: Vec<Arc<Trace>>,
}

/// A sentence, with a space before it, for when `launches` have left outputs unwritten; or nothing.
pub fn why_unwritten(launches: &[LaunchReport]) -> String {
    let cause = |launch: &LaunchReport| {
        let (kernel, axis) = (&launch.kernel, launch.absent_axis?);
        Some(format!(
            " `{kernel}` reads a {axis} index, which is always 0, as the launch has no {axis}: give the grid and the block an extent for each axis."
        ))
    };
    launches.iter().find_map(cause).unwrap_or_default()
}

/// The estimate for all of `launches`, one after another.
pub fn estimate_of(launches: &[LaunchReport]) -> Option<Estimate> {
    Estimate::total(launches.iter().filter_map(|it| it.estimate.clone()))
}

/// The same for their [larger grids](LaunchReport::grown_estimate).
pub fn grown_estimate_of(launches: &[LaunchReport]) -> Option<Estimate> {
    Estimate::total(launches.iter().filter_map(|it| it.grown_estimate.clone()))
}

/// What launches ask of the device, and how evenly their threads share the work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Workload {
    pub warps: u64,
    /// The most that any block has.
    pub dynamic_shared_bytes: u32,
    /// Threads' loads, stores and atomics. It is 0 unless the launch was profiled.
    pub global_accesses: u64,
    /// The atomics among them.
    pub global_atomics: u64,
    /// The accesses of each launch's busiest thread.
    pub by_busiest_thread: u64,
}

impl Workload {
    pub fn and(self, other: Self) -> Self {
        Self {
            warps: self.warps.saturating_add(other.warps),
            dynamic_shared_bytes: self.dynamic_shared_bytes.max(other.dynamic_shared_bytes),
            global_accesses: self.global_accesses + other.global_accesses,
            global_atomics: self.global_atomics + other.global_atomics,
            by_busiest_thread: self.by_busiest_thread + other.by_busiest_thread,
        }
    }
}

/// How much was checked of launches that were too large to check whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub checked: u64,
    pub blocks: u64,
}

impl Sample {
    pub fn and(self, other: Self) -> Self {
        Self {
            checked: self.checked + other.checked,
            blocks: self.blocks + other.blocks,
        }
    }
}

impl LaunchReport {
    /// Each line that spills, with its stores and reloads.
    pub fn spilling_lines(&self) -> impl Iterator<Item = (&Location, u64)> {
        let lines = self.spills.iter().flat_map(|it| &it.lines);
        lines.map(|it| (&it.location, it.instructions.into()))
    }

    pub fn spills_at(&self, location: &Location) -> u64 {
        let here = self.spilling_lines().filter(|(at, _)| *at == location);
        here.map(|(_, count)| count).sum()
    }

    pub fn all_spills(&self) -> u64 {
        self.spilling_lines().map(|(_, count)| count).sum()
    }

    /// Adds another launch of the same kernel.
    pub fn absorb(&mut self, other: Self) {
        self.counters = [self.counters, other.counters].into_iter().sum();
        self.workload = self.workload.and(other.workload);
        self.absent_axis = self.absent_axis.or(other.absent_axis);
        let mut lines: BTreeMap<Location, LineProfile> = BTreeMap::new();
        for line in self.lines.drain(..).chain(other.lines) {
            match lines.get_mut(&line.location) {
                Some(known) => known.absorb(line),
                None => drop(lines.insert(line.location.clone(), line)),
            }
        }
        self.lines = lines.into_values().collect();
        for (own, more) in [
            (&mut self.estimate, other.estimate),
            (&mut self.grown_estimate, other.grown_estimate),
        ] {
            *own = own.take().into_iter().chain(more).reduce(Estimate::and);
        }
        self.spills = self.spills.take().or(other.spills);
        self.is_only_estimated |= other.is_only_estimated;
        merge(&mut self.findings, other.findings);
        merge(&mut self.warnings, other.warnings);
        self.sample = self
            .sample
            .into_iter()
            .chain(other.sample)
            .reduce(Sample::and);
    }
}

fn merge(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    for finding in more {
        match (findings.iter_mut()).find(|known| known.has_same_cause(&finding)) {
            Some(known) => known.count += finding.count,
            None => findings.push(finding),
        }
    }
}

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A *request* is one warp executing one access with at least one active lane.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Sum for Counters {
            fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
                all.fold(Self::default(), |a, b| Self { $($name: a.$name + b.$name,)* })
            }
        }
    };
}

counters! {
    /// Instructions that warps executed.
    instructions,
    /// Summed over those: 32 each if no lane is ever idle.
    active_lanes,
    /// Conditional branches that warps executed.
    branches,
    /// Those on which the active lanes disagreed.
    divergent_branches,
    global_load_requests,
    /// The distinct 32-byte sectors of each request, summed.
    global_load_sectors,
    global_store_requests,
    global_store_sectors,
    /// The sectors, of loads and stores, beyond the fewest that would hold the bytes used.
    global_excess_sectors,
    shared_load_requests,
    /// The passes through the banks that each request needs, summed.
    shared_load_wavefronts,
    shared_store_requests,
    shared_store_wavefronts,
    /// The wavefronts, of loads and stores, that lanes clashing in a bank added.
    bank_conflicts,
    constant_requests,
    /// One for each distinct address of each request.
    constant_passes,
    atomic_requests,
    /// The lanes that had to wait for another lane of their request at the same address.
    atomic_collisions,
    /// Those that the PTX makes, which leaves out the assembler's spills.
    local_load_requests,
    local_load_sectors,
    local_store_requests,
    local_store_sectors,
    /// The `mma`s that warps executed. A `wgmma` counts once for each of its four warps.
    tensor_instructions,
    /// Their multiplications and additions.
    tensor_operations,
    /// What bulk and tensor copies moved into shared memory, and out of it. These are no requests.
    bulk_load_bytes,
    bulk_store_bytes,
}

/// Loads and stores together.
impl Counters {
    pub fn global_requests(&self) -> u64 {
        self.global_load_requests + self.global_store_requests
    }

    pub fn global_sectors(&self) -> u64 {
        self.global_load_sectors + self.global_store_sectors
    }

    pub fn local_requests(&self) -> u64 {
        self.local_load_requests + self.local_store_requests
    }

    pub fn local_sectors(&self) -> u64 {
        self.local_load_sectors + self.local_store_sectors
    }

    pub fn shared_requests(&self) -> u64 {
        self.shared_load_requests + self.shared_store_requests
    }

    pub fn shared_wavefronts(&self) -> u64 {
        self.shared_load_wavefronts + self.shared_store_wavefronts
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LineProfile {
    #[serde(flatten)]
    pub location: Location,
    pub counters: Counters,
    /// The costliest request of each kind that the line made.
    pub accesses: Vec<AccessSample>,
    /// The line's most evenly divided branch.
    pub branch: Option<BranchSample>,
}

impl LineProfile {
    pub fn absorb(&mut self, other: Self) {
        self.counters = [self.counters, other.counters].into_iter().sum();
        for access in other.accesses {
            match self
                .accesses
                .iter_mut()
                .find(|known| known.kind == access.kind)
            {
                Some(known) if known.cost < access.cost => *known = access,
                Some(_) => {}
                None => self.accesses.push(access),
            }
        }
        self.branch = [other.branch, self.branch]
            .into_iter()
            .flatten()
            .max_by_key(BranchSample::minority);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AccessKind {
    GlobalLoad,
    GlobalStore,
    SharedLoad,
    SharedStore,
    ConstantLoad,
    Atomic,
}

/// One request of one warp.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AccessSample {
    pub kind: AccessKind,
    pub bytes_per_lane: u32,
    /// For each of the 32 lanes, `None` if it is idle, or else its address. Addresses count from a
    /// multiple of 128 just below the lowest, so sectors and banks fall where they really do.
    pub offsets: Vec<Option<u64>>,
    /// Sectors, wavefronts, passes, or the most lanes at one address, as suits the kind.
    pub cost: u32,
}

/// One branch of one warp. Bit `i` of a mask is lane `i`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct BranchSample {
    pub active: u32,
    /// The active lanes that went one of the two ways.
    pub taken: u32,
}

impl BranchSample {
    /// How many lanes went the less popular way.
    pub fn minority(&self) -> u32 {
        self.taken
            .count_ones()
            .min((self.active & !self.taken).count_ones())
    }
}
