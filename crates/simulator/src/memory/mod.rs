//! Global memory: one address space of allocations, shared by all simulated devices.

pub mod address;
mod allocation;
mod cell;
mod shared_layout;

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use sim_events::Written;

pub use self::allocation::{Allocation, Kind, Label, Pool};
use self::allocation::{Backing, Charge};
pub use self::cell::Cells;
pub use self::shared_layout::SharedLayout;

/// What `cuMemAlloc` aligns to.
const ALIGNMENT: u64 = 256;
/// How many freed allocations are remembered, to name them when they are used again.
const REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct Memory(RwLock<Table>);

#[derive(Default)]
struct Table {
    live: BTreeMap<u64, (Arc<Allocation>, Option<Charge>)>,
    freed: VecDeque<Extent>,
    /// How much of the address space has been handed out.
    spent: u64,
    tracks_writes: bool,
    /// How many live allocations begin or end inside a word.
    ragged: usize,
}

/// Where an allocation is, or was.
#[derive(Debug, Clone)]
pub struct Extent {
    pub start: u64,
    pub bytes: u64,
    pub kind: Kind,
    pub is_freed: bool,
}

impl Extent {
    fn of(allocation: &Allocation) -> Self {
        Self {
            start: allocation.start,
            bytes: allocation.bytes,
            kind: allocation.kind.clone(),
            is_freed: allocation.is_freed(),
        }
    }

    fn distance(&self, address: u64) -> u64 {
        self.start
            .saturating_sub(address)
            .max(address.saturating_sub(self.start + self.bytes))
    }
}

impl Memory {
    fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has later allocations remember which of their bytes have been written.
    pub(crate) fn track_writes(&self, on: bool) {
        self.write().tracks_writes = on;
    }

    /// Zeroed memory, or `None` if the pool or the host has too little.
    pub fn allocate(&self, bytes: u64, kind: Kind, pool: &Arc<Pool>) -> Option<Arc<Allocation>> {
        let granule = if kind == Kind::Heap { 64 } else { ALIGNMENT };
        let charge = pool.charge(bytes.max(1).checked_next_multiple_of(granule)?)?;
        let slack = if kind.is_host_visible() { ALIGNMENT } else { 0 };
        let backing = Backing::new(bytes.checked_add(slack)?)?;

        let mut table = self.write();
        let (start, host) = if kind.is_host_visible() {
            let host = backing
                .pointer
                .map_addr(|address| address.next_multiple_of(ALIGNMENT as usize));
            (host.expose_provenance() as u64, host)
        } else {
            // Wide gaps keep an index that is far out of range from landing in another buffer.
            let gap = bytes
                .max(if kind == Kind::Heap { 1 << 12 } else { 1 << 20 })
                .next_multiple_of(ALIGNMENT);
            // `malloc` promises only 16 bytes of alignment, so a kernel gets no more.
            let skew = if kind == Kind::Heap { 16 } else { 0 };
            let start = address::GLOBAL.start + table.spent + gap + skew;
            if !address::GLOBAL.contains(&(start + 2 * gap)) {
                return None;
            }
            table.spent += 3 * gap;
            (start, backing.pointer)
        };
        let is_tracked = table.tracks_writes && !kind.is_host_visible();
        let allocation = Arc::new(Allocation {
            start,
            bytes,
            kind,
            host,
            written: is_tracked.then(|| Arc::new(Written::nothing(bytes))),
            label: OnceLock::new(),
            freed: false.into(),
            _backing: Some(backing),
        });
        table
            .live
            .insert(start, (Arc::clone(&allocation), Some(charge)));
        Some(allocation)
    }

    /// Lets kernels reach the program's own memory. `None` if they can reach part of it already.
    ///
    /// # Safety
    /// `host` stays valid for `bytes` bytes until the allocation is freed.
    pub unsafe fn register(&self, host: *mut u8, bytes: u64) -> Option<Arc<Allocation>> {
        let start = host.expose_provenance() as u64;
        let mut table = self.write();
        let before_end = table.live.range(..start.checked_add(bytes)?).next_back();
        if before_end.is_some_and(|(_, (other, _))| other.start + other.bytes > start) {
            return None;
        }
        let allocation = Arc::new(Allocation {
            start,
            bytes,
            kind: Kind::Registered,
            host,
            label: OnceLock::new(),
            freed: false.into(),
            written: None,
            _backing: None,
        });
        table.ragged += usize::from(!allocation.is_whole_words());
        table.live.insert(start, (Arc::clone(&allocation), None));
        Some(allocation)
    }

    /// Frees the allocation that begins at `start`, if there is one and it is of an `accepted` kind.
    pub fn free(&self, start: u64, accepted: impl Fn(&Kind) -> bool) -> bool {
        let mut table = self.write();
        let Some((allocation, _)) = table
            .live
            .get(&start)
            .filter(|entry| accepted(&entry.0.kind))
        else {
            return false;
        };
        allocation.freed.store(true, Relaxed);
        let extent = Extent::of(allocation);
        table.ragged -= usize::from(!allocation.is_whole_words());
        table.live.remove(&start);
        // The host will use its own addresses again, so only the device's are worth remembering.
        if !extent.kind.is_host_visible() {
            table.freed.truncate(REMEMBERED);
            table.freed.push_front(extent);
        }
        true
    }

    /// Whether all of it can be reached as [`Cells::Words`], and so by several cores at once.
    pub(crate) fn is_whole_words(&self) -> bool {
        self.read().ragged == 0
    }

    /// Whether `address` is one that only the device uses, so that the host must never follow it.
    pub fn is_device_address(address: u64) -> bool {
        address::GLOBAL.contains(&address)
    }

    /// The live allocation that holds `address`.
    pub fn find(&self, address: u64) -> Option<Arc<Allocation>> {
        let table = self.read();
        let (_, (allocation, _)) = table.live.range(..=address).next_back()?;
        allocation.contains(address).then(|| Arc::clone(allocation))
    }

    pub(crate) fn live(&self) -> Vec<Arc<Allocation>> {
        let table = self.read();
        let entries = table.live.values();
        entries
            .map(|(allocation, _)| Arc::clone(allocation))
            .collect()
    }

    /// The allocation, live or freed, that a bad address was most likely meant for.
    pub fn nearest(&self, address: u64) -> Option<Extent> {
        let table = self.read();
        let neighbours = [
            table.live.range(..=address).next_back(),
            table.live.range(address..).next(),
        ];
        let live = neighbours
            .into_iter()
            .flatten()
            .map(|(_, (allocation, _))| Extent::of(allocation));
        let plausible = |extent: &Extent| {
            let reach = if extent.kind.is_host_visible() {
                ALIGNMENT
            } else {
                1 << 36
            };
            extent.distance(address) < reach
        };
        live.chain(table.freed.iter().cloned())
            .filter(plausible)
            .min_by_key(|extent| extent.distance(address))
    }
}
