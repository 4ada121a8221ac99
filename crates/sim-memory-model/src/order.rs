//! Causality order, as the threads of one running block know it.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::access::{Ordering, Scope, WARP_SIZE, bits};
use crate::channel::Channel;
use crate::clock::Clock;
use crate::message::{Message, Scoped};
use crate::race::Cause;
use crate::record::{BlockId, Record, Time};

#[derive(Default)]
pub struct Order {
    pub block: BlockId,
    /// Every thread knows what the block did before this time.
    pub barrier: Time,
    /// No thread has passed on anything that the block did from this time on.
    pub last_sync: Time,
    /// Nor, from this time on, anything that another block could learn.
    pub last_release: Time,
    /// What else every thread knows.
    common: Clock,
    /// As far as the last that has synchronised with less than the whole block.
    threads: Vec<Thread>,
    arrivals: Vec<Arrival>,
    channels: FxHashMap<u64, Channel>,
    /// What threads knew at their proxy fences.
    pub fenced: Clock,
}

#[derive(Default)]
struct Thread {
    known: Clock,
    /// The patterns that go through a fence, and so hold for every location.
    fenced: Patterns,
    /// Those that go through a release or acquire operation, and hold for its address alone.
    by_address: FxHashMap<u64, Patterns>,
    /// What it could acquire if every scope were the device's. It only explains races.
    ignoring_scopes: Clock,
    has_acquired_narrowly: bool,
    /// What it last acquired from its own block.
    from_block: Clock,
}

impl Thread {
    /// Learns as much of `read` as the scope reaches, and gives back the rest.
    #[inline]
    fn acquire(&mut self, mut read: Scoped, scope: Scope) -> Scoped {
        let from_block = take(&mut read.block);
        // A spinning thread gets the same again and again, and joining an old clock is slow.
        if !from_block.is_copy_of(&self.from_block) {
            self.known.join(&from_block);
            self.from_block = from_block;
        }
        if matches!(scope, Scope::Device) {
            self.known.join(&take(&mut read.device));
        }
        self.has_acquired_narrowly = !read.is_empty();
        read
    }
}

/// The halves of release and acquire patterns that a thread has begun.
#[derive(Default)]
struct Patterns {
    /// Goes out with its next strong write.
    released: Scoped,
    /// Came in with its strong reads, and waits for an acquire.
    read: Scoped,
}

struct Arrival {
    barrier: usize,
    warp: u8,
    lanes: u32,
    time: Time,
    known: Clock,
}

impl Order {
    #[inline]
    pub fn new(block: BlockId) -> Self {
        Self {
            block,
            ..Self::default()
        }
    }

    /// The lanes of a record that some thread of the block may not know of.
    #[inline]
    pub fn unknown_to_block(&self, record: Record) -> u32 {
        if record.block == self.block && record.time < self.barrier {
            return 0;
        }
        self.common.unknown(record)
    }

    /// The lanes of a record that are not ordered before what `thread` does now.
    #[inline]
    pub fn unknown_to(&self, thread: usize, record: Record) -> u32 {
        let mut lanes = self.unknown_to_block(record);
        if record.block == self.block && usize::from(record.warp) == thread / WARP_SIZE {
            lanes &= !(1 << (thread % WARP_SIZE));
        }
        match self.threads.get(thread) {
            Some(thread) if lanes != 0 => thread.known.unknown(record.with_lanes(lanes)),
            _ => lanes,
        }
    }

    #[inline]
    fn thread(&mut self, thread: usize) -> &mut Thread {
        if self.threads.len() <= thread {
            self.threads.resize_with(thread + 1, Thread::default);
        }
        &mut self.threads[thread]
    }

    /// What these lanes know between them, beyond what the whole block does.
    #[inline]
    fn pooled(&self, warp: usize, lanes: u32) -> Clock {
        let mut known = Clock::default();
        let threads = self.threads.iter().skip(warp * WARP_SIZE).take(WARP_SIZE);
        for (lane, thread) in threads.enumerate() {
            if lanes >> lane & 1 != 0 {
                known.join(&thread.known);
            }
        }
        known
    }

    #[inline]
    pub fn sync_warp(&mut self, warp: usize, lanes: u32, now: Time) {
        let known = self.past_of(warp, lanes, now);
        for lane in bits(lanes) {
            self.thread(warp * WARP_SIZE + lane).known = known.clone();
        }
    }

    #[inline]
    pub fn arrive(&mut self, barrier: usize, warp: usize, lanes: u32, now: Time) {
        self.last_sync = now;
        self.arrivals.push(Arrival {
            barrier,
            warp: warp as u8,
            lanes,
            time: now,
            known: self.pooled(warp, lanes),
        });
    }

    #[inline]
    pub fn open_for_warps(&mut self, barrier: usize, waiting: u32) {
        let mut learnt = Clock::default();
        for came in self.arrivals.extract_if(.., |came| came.barrier == barrier) {
            learnt.join(&came.known);
            learnt.join(&Clock::of_lanes(
                self.block, came.warp, came.lanes, came.time,
            ));
        }
        for warp in bits(waiting) {
            for lane in 0..WARP_SIZE {
                self.thread(warp * WARP_SIZE + lane).known.join(&learnt);
            }
        }
    }

    #[inline]
    pub fn open_for_block(&mut self, barrier: usize, now: Time) {
        (self.barrier, self.last_sync) = (now, now);
        self.arrivals.retain(|came| came.barrier != barrier);
        for thread in &mut self.threads {
            self.common.join(&take(&mut thread.known));
        }
    }

    /// What these lanes know between them, and what they have done.
    #[inline]
    fn past_of(&mut self, warp: usize, lanes: u32, now: Time) -> Clock {
        self.last_sync = now;
        let mut known = self.pooled(warp, lanes);
        known.join(&Clock::of_lanes(self.block, warp as u8, lanes, now));
        known
    }

    #[inline]
    pub fn signal(&mut self, channel: u64, warp: usize, lanes: u32, now: Time) {
        let past = self.past_of(warp, lanes, now);
        self.channels
            .entry(channel)
            .or_default()
            .gathered
            .join(&past);
    }

    #[inline]
    pub fn end_phase(&mut self, channel: u64) {
        let channel = self.channels.entry(channel).or_default();
        channel.published = channel.gathered.clone();
    }

    #[inline]
    pub fn observe_phase(&mut self, channel: u64, warp: usize, lanes: u32) {
        let published = self.channels.entry(channel).or_default().published.clone();
        // The lanes mostly know the same, and then one join serves them all.
        let (mut before, mut after) = (Clock::default(), published.clone());
        for lane in bits(lanes) {
            let known = &mut self.thread(warp * WARP_SIZE + lane).known;
            if !known.is_copy_of(&before) {
                (before, after) = (known.clone(), known.clone());
                after.join(&published);
            }
            *known = after.clone();
        }
    }

    #[inline]
    pub fn fence_proxy(&mut self, warp: usize, lanes: u32, now: Time) {
        for known in [self.past_of(warp, lanes, now), self.known_to_block()] {
            self.fenced.join(&known);
        }
    }

    /// All that the block knows in common, as a clock that means the same to other blocks.
    #[inline]
    fn known_to_block(&self) -> Clock {
        let mut known = self.common.clone();
        if self.barrier != 0 {
            known.join(&Clock::of_block(self.block, self.barrier));
        }
        known
    }

    /// Adds to `known_to_block` what one thread knows, and what it did before `now`.
    #[inline]
    fn snapshot(&mut self, mut known_to_block: Clock, thread: usize, now: Time) -> Clock {
        (self.last_sync, self.last_release) = (now, now);
        let (warp, lane) = (thread / WARP_SIZE, thread % WARP_SIZE);
        known_to_block.join(&Clock::of_lanes(self.block, warp as u8, 1 << lane, now));
        known_to_block.join(&self.thread(thread).known);
        known_to_block
    }

    #[inline]
    pub fn fence(&mut self, warp: usize, lanes: u32, ordering: Ordering, scope: Scope, now: Time) {
        let known_to_block = self.known_to_block();
        for index in bits(lanes).map(|lane| warp * WARP_SIZE + lane) {
            if ordering.acquires() {
                let thread = self.thread(index);
                let read = take(&mut thread.fenced.read);
                thread.fenced.read = thread.acquire(read, scope);
            }
            if ordering.releases() {
                let snapshot = self.snapshot(known_to_block.clone(), index, now);
                self.thread(index).fenced.released.release(scope, snapshot);
            }
        }
    }

    /// A strong read takes in a message, which orders nothing until it is acquired.
    #[inline]
    pub fn receive(&mut self, thread: usize, address: u64, message: &Message, reaches: bool) {
        let received = message.for_block(self.block);
        let thread = self.thread(thread);
        thread.ignoring_scopes.join(&message.ignoring_scopes);
        thread.has_acquired_narrowly = false;
        if reaches {
            thread.fenced.read.join(&received);
            let patterns = thread.by_address.entry(address).or_default();
            patterns.read.join(&received);
        }
    }

    #[inline]
    pub fn acquire(&mut self, thread: usize, address: u64, scope: Scope) {
        if let Some(thread) = self.threads.get_mut(thread)
            && let Some(patterns) = thread.by_address.get_mut(&address)
        {
            let read = take(&mut patterns.read);
            let rest = thread.acquire(read, scope);
            if !rest.is_empty() {
                thread.by_address.entry(address).or_default().read = rest;
            }
        }
    }

    #[inline]
    pub fn release(&mut self, thread: usize, address: u64, scope: Scope, now: Time) {
        let snapshot = self.snapshot(self.known_to_block(), thread, now);
        let patterns = self.thread(thread).by_address.entry(address).or_default();
        patterns.released.release(scope, snapshot);
    }

    /// What a strong write by this thread carries.
    #[inline]
    pub fn released(&self, thread: usize, address: u64) -> Scoped {
        let Some(thread) = self.threads.get(thread) else {
            return Scoped::default();
        };
        let mut released = thread.fenced.released.clone();
        if let Some(patterns) = thread.by_address.get(&address) {
            released.join(&patterns.released);
        }
        released
    }

    /// Why an access that was released, to a flag that this block has read, is still not known.
    #[cold]
    pub fn broken_handover(&self, earlier: Record) -> Option<Cause> {
        let knows = |clock: &Clock| clock.unknown(earlier) == 0;
        let mut readers = self.threads.iter();
        let reader = readers.find(|it| knows(&it.ignoring_scopes) && !knows(&it.known))?;
        let is_waiting = knows(&reader.fenced.read.block) || knows(&reader.fenced.read.device);
        Some(if is_waiting && !reader.has_acquired_narrowly {
            Cause::NoAcquire
        } else {
            Cause::NarrowHandover
        })
    }
}
