//! Takes a launch's events in order, and hands each to its block's order and its buffer's shadow.

use rustc_hash::FxHashMap;

use crate::access::{Access, Memory, Operation, Ordering, Scope, Strength, WARP_SIZE, Warp, bits};
use crate::blocks::Blocks;
use crate::order::Order;
use crate::race::{Cause, Exhausted, Party, Race};
use crate::record::{Class, Record, Time};
use crate::recorder::Recorder;
use crate::shadow::{Aftermath, PAGE_BYTES, Shadow};
use crate::shared::SharedBuffer;

/// Finds the races of one launch. Blocks may be interleaved, but each must have been started.
#[derive(Default)]
pub struct Detector {
    now: Time,
    blocks: Blocks,
    global: Vec<Shadow>,
    /// Those of ended blocks are used again.
    slots: Vec<Running>,
    free_slots: Vec<usize>,
    slot_by_number: FxHashMap<u64, usize>,
    latest: Option<(u64, usize)>,
    aftermath: Aftermath,
}

/// Some lanes of a warp at one time, which other threads may come to know of.
#[derive(Clone, Copy)]
pub struct Moment(Record);

#[derive(Default)]
struct Running {
    order: Order,
    shared: Vec<SharedBuffer>,
    /// Global buffers, and histories in them that may shrink when the block ends.
    unsettled: Vec<(usize, usize)>,
    /// For each warp, the lanes that have made a strong read, and a strong write.
    strong_readers: [u32; WARP_SIZE],
    strong_writers: [u32; WARP_SIZE],
}

impl Detector {
    #[inline]
    fn tick(&mut self) -> Time {
        self.now = self.now.saturating_add(1);
        self.now
    }

    #[inline(always)]
    fn slot(&mut self, block: u64) -> usize {
        match self.latest {
            Some((number, slot)) if number == block => slot,
            _ => self.latest.insert((block, self.slot_by_number[&block])).1,
        }
    }

    #[inline]
    pub fn start_block(&mut self, block: u64) -> Result<(), Exhausted> {
        self.tick();
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Running::default());
            self.slots.len() - 1
        });
        let running = &mut self.slots[slot];
        running.order = Order::new(self.blocks.start(block)?);
        (running.strong_readers, running.strong_writers) = Default::default();
        self.slot_by_number.insert(block, slot);
        self.latest = Some((block, slot));
        Ok(())
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        let slot = self.slot(block);
        let running = &mut self.slots[slot];
        let id = running.order.block;
        self.blocks.get_mut(id).sealed_from = running.order.last_release;
        for (buffer, history) in running.unsettled.drain(..) {
            self.global[buffer].settle(history, id, &self.blocks);
        }
        running.shared.iter_mut().for_each(SharedBuffer::clear);
        self.slot_by_number.remove(&block);
        self.free_slots.push(slot);
    }

    #[inline]
    pub fn fence(&mut self, warp: Warp, ordering: Ordering, scope: Scope) {
        let (slot, now) = (self.slot(warp.block), self.tick());
        let order = &mut self.slots[slot].order;
        order.fence(warp.index, warp.lanes, ordering, scope, now);
    }

    /// These lanes meet at a `bar.warp.sync`.
    #[inline]
    pub fn sync_warp(&mut self, warp: Warp) {
        let (slot, now) = (self.slot(warp.block), self.tick());
        let order = &mut self.slots[slot].order;
        order.sync_warp(warp.index, warp.lanes, now);
    }

    /// These lanes reach a barrier, whether or not they wait there.
    #[inline]
    pub fn arrive(&mut self, warp: Warp, barrier: usize) {
        let (slot, now) = (self.slot(warp.block), self.tick());
        let order = &mut self.slots[slot].order;
        order.arrive(barrier, warp.index, warp.lanes, now);
    }

    /// A barrier opens for the warps in the mask `waiting`, which learn of all that arrived.
    #[inline]
    pub fn open_for_warps(&mut self, block: u64, barrier: usize, waiting: u32) {
        let slot = self.slot(block);
        self.slots[slot].order.open_for_warps(barrier, waiting);
    }

    /// A barrier opens at which every thread of the block waits, unless it has exited.
    #[inline]
    pub fn open_for_block(&mut self, block: u64, barrier: usize) {
        let (slot, now) = (self.slot(block), self.tick());
        let running = &mut self.slots[slot];
        running.order.open_for_block(barrier, now);
        running.shared.iter_mut().for_each(SharedBuffer::clear);
    }

    /// These lanes release their past to a *channel* of their block, such as an `mbarrier`, which the
    /// caller numbers.
    #[inline]
    pub fn signal(&mut self, warp: Warp, channel: u64) {
        let (slot, now) = (self.slot(warp.block), self.tick());
        self.slots[slot]
            .order
            .signal(channel, warp.index, warp.lanes, now);
    }

    /// Makes the channel's signals so far available.
    #[inline]
    pub fn end_phase(&mut self, block: u64, channel: u64) {
        let slot = self.slot(block);
        self.slots[slot].order.end_phase(channel);
    }

    /// These lanes acquire the signals of the channel's phases that have ended.
    #[inline]
    pub fn observe_phase(&mut self, warp: Warp, channel: u64) {
        let slot = self.slot(warp.block);
        self.slots[slot]
            .order
            .observe_phase(channel, warp.index, warp.lanes);
    }

    #[inline]
    pub fn fence_proxy(&mut self, warp: Warp) {
        let (slot, now) = (self.slot(warp.block), self.tick());
        self.slots[slot]
            .order
            .fence_proxy(warp.index, warp.lanes, now);
    }

    #[inline]
    pub fn moment(&mut self, warp: Warp) -> Moment {
        let slot = self.slot(warp.block);
        Moment(Record {
            block: self.slots[slot].order.block,
            time: self.now,
            site: 0,
            lanes: warp.lanes,
            warp: warp.index as u8,
        })
    }

    /// Whether any of the moment's lanes is ordered before what a thread of their block does now.
    #[inline]
    pub fn knows(&mut self, block: u64, thread: u16, Moment(record): Moment) -> bool {
        let slot = self.slot(block);
        self.slots[slot].order.unknown_to(thread.into(), record) != record.lanes
    }

    /// Whether the moment is ordered before some proxy fence of its block.
    #[inline]
    pub fn is_fenced(&mut self, block: u64, Moment(record): Moment) -> bool {
        let slot = self.slot(block);
        self.slots[slot].order.fenced.unknown(record) == 0
    }

    /// Adds to `races` those that this access has with earlier ones.
    #[inline]
    pub fn access(&mut self, access: &Access<'_>, races: &mut Vec<Race>) -> Result<(), Exhausted> {
        let (slot, origin) = (
            self.slot(access.warp.block),
            access.base & !(PAGE_BYTES - 1),
        );
        let is_strong = !matches!(access.strength, Strength::Weak);
        let time = if is_strong { self.tick() } else { self.now };
        if time == Time::MAX {
            return Err(Exhausted);
        }
        let running = &mut self.slots[slot];
        let record = Record {
            block: running.order.block,
            time,
            site: access.site.min(Access::SITES - 1),
            lanes: access.warp.lanes,
            warp: access.warp.index as u8,
        };
        let writes = access.operation.writes();
        let mut recorder = Recorder {
            order: &mut running.order,
            blocks: &self.blocks,
            aftermath: &mut self.aftermath,
        };

        let shadow = match access.memory {
            Memory::Global(index) => grown_to(&mut self.global, index),
            Memory::Shared(index) => {
                let buffer = grown_to(&mut running.shared, index);
                let is_weak_read = !is_strong && !writes;
                if is_weak_read && buffer.defer(record, access.bytes, access.addresses, origin) {
                    return Ok(());
                }
                for read in buffer.deferred.drain(..) {
                    let offset = |lane: usize| read.offsets[lane].into();
                    let what = (read.record, Operation::Read);
                    recorder.read(&mut buffer.shadow, what, read.bytes, offset)?;
                }
                buffer.is_written |= writes;
                &mut buffer.shadow
            }
        };
        let offset = |lane: usize| access.addresses[lane] - origin;
        match access.strength {
            Strength::Weak if writes => recorder.write(shadow, record, access.bytes, offset)?,
            Strength::Weak => {
                recorder.read(shadow, (record, access.operation), access.bytes, offset)?
            }
            Strength::Strong(ordering, scope) => {
                for lane in bits(record.lanes) {
                    let record = record.with_lanes(1 << lane);
                    recorder.strong(shadow, access, record, (ordering, scope), offset(lane))?;
                }
                if access.operation.observes() {
                    running.strong_readers[access.warp.index] |= record.lanes;
                }
                if writes {
                    running.strong_writers[access.warp.index] |= record.lanes;
                    self.blocks.get_mut(record.block).last_strong_write = time;
                }
                // A release includes its own access, and none after it.
                self.now += 1;
            }
        }

        let unsettled = self.aftermath.unsettled.drain(..);
        if let Memory::Global(buffer) = access.memory {
            let histories = unsettled.map(|history| (buffer, history));
            running.unsettled.extend(histories);
        }
        let party = |(record, class): (Record, Class)| Party {
            block: self.blocks.get(record.block).number,
            thread: record.thread() as u16,
            site: record.site,
            writes: class.writes(),
        };
        races.extend(self.aftermath.clashes.drain(..).map(|clash| Race {
            earlier: party(clash.earlier),
            later: party(clash.later),
            address: origin + clash.offset,
            clash,
        }));
        Ok(())
    }

    /// Why a race that the last access made is one.
    #[cold]
    pub fn explain(&self, race: &Race) -> Cause {
        let ((earlier, earlier_class), (later, class)) = (race.clash.earlier, race.clash.later);
        let running = &self.slots[self.slot_by_number[&race.later.block]];
        if earlier_class.is_strong() && class.is_strong() {
            return match earlier_class.has_width_of(class) {
                true => Cause::NarrowAccess,
                false => Cause::MixedWidths,
            };
        }
        if let Some(cause) = running.order.broken_handover(earlier) {
            return cause;
        }
        let is_among = |warps: &[u32], it: Record| warps[usize::from(it.warp)] & it.lanes != 0;
        let may_have_passed_flag = if earlier.block == later.block {
            is_among(&running.strong_writers, earlier) && is_among(&running.strong_readers, later)
        } else {
            running.strong_readers != [0; WARP_SIZE]
        };
        let are_weak = !earlier_class.is_strong() && !class.is_strong();
        if are_weak && may_have_passed_flag && self.has_signalled(race) && !self.has_released(race)
        {
            Cause::NoRelease
        } else {
            Cause::Unordered
        }
    }

    /// Whether the earlier access's block went on to both release and make a strong write, as one
    /// does to hand data over.
    #[inline]
    pub fn was_offered(&self, race: &Race) -> bool {
        self.has_released(race) && self.has_signalled(race)
    }

    #[inline]
    fn has_signalled(&self, race: &Race) -> bool {
        let (earlier, _) = race.clash.earlier;
        self.blocks.get(earlier.block).last_strong_write > earlier.time
    }

    #[inline]
    fn has_released(&self, race: &Race) -> bool {
        let (earlier, _) = race.clash.earlier;
        match self.slot_by_number.get(&race.earlier.block) {
            Some(&slot) => self.slots[slot].order.last_release > earlier.time,
            None => !self.blocks.is_sealed(earlier),
        }
    }
}

#[inline(always)]
fn grown_to<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
