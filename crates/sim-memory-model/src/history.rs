//! The accesses to one location that could still race, when there are several.

use std::cmp::Reverse;

use crate::access::{Operation, WARP_SIZE, bits};
use crate::blocks::Blocks;
use crate::message::Message;
use crate::order::Order;
use crate::race::Clash;
use crate::record::{BlockId, Class, Conflict, Record, Time};

/// A new access to one location. Only a read has more than one lane.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub record: Record,
    pub class: Class,
    pub operation: Operation,
    pub order: &'a Order,
    pub blocks: &'a Blocks,
}

#[derive(Clone, Default)]
pub struct History {
    /// Of the location, in its buffer.
    pub offset: u64,
    /// The last block to be told that it must [settle](Self::settle) this.
    pub visitor: Option<BlockId>,
    pub message: Option<Box<Message>>,
    /// By class, so that an atomic is not compared with a million others.
    groups: Vec<Group>,
    /// Strong reads. The strong writes before one are ordered before whatever it is.
    observations: Vec<Record>,
    last_strong_write: Time,
    last_update: Option<(Record, Class)>,
}

#[derive(Clone)]
struct Group {
    class: Class,
    records: Vec<Record>,
    /// A block that need not look through the records: it made them all.
    sole_block: Option<BlockId>,
    /// Another: all its threads know of them all.
    known_to: Option<BlockId>,
}

/// How far back a polling read looks for its own last poll.
const RECENT_OBSERVATIONS: usize = 64;

impl History {
    /// Keeps the vectors' room, for the next location.
    #[inline]
    pub fn clear(&mut self) {
        for group in &mut self.groups {
            group.records.clear();
        }
        self.observations.clear();
        (self.message, self.last_update) = (None, None);
    }

    /// Its record, if it holds no more than one thread's one access.
    #[inline]
    pub fn only_record(&self) -> Option<(Record, Class)> {
        let mut groups = self.groups.iter().filter(|group| !group.records.is_empty());
        let group = groups.next()?;
        let is_alone = groups.next().is_none() && self.observations.is_empty();
        match group.records[..] {
            [record] if is_alone && self.message.is_none() && record.lanes.is_power_of_two() => {
                Some((record, group.class))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn visit(&mut self, visit: &Visit<'_>, clashes: &mut Vec<Clash>) {
        let Visit { record, class, .. } = *visit;
        let known_clashes = clashes.len();
        for group in &mut self.groups {
            group.compare(visit, &self.observations, self.offset, clashes);
        }
        if visit.operation == Operation::Probe {
            return;
        }

        if class == Class::WEAK_WRITE {
            // It stands for all that came before it. One write that it raced with stays, since
            // what follows the winner may still race with the loser.
            self.clear();
            let mut rivals = clashes[known_clashes..].iter().map(|clash| clash.earlier);
            if let Some((rival, class)) = rivals.find(|(_, class)| class.writes()) {
                self.group(class).push(rival, visit.order);
            }
        } else if class.is_strong() && visit.operation.observes() {
            self.observe(visit);
        }
        let group = self.group(class);
        let is_sealed = |first: &Record| visit.blocks.is_sealed(*first);
        if class.writes() || !group.records.first().is_some_and(is_sealed) {
            group.push(record, visit.order);
        }
        if class.is_strong_write() {
            self.last_strong_write = record.time;
        }
    }

    #[inline]
    pub fn insert(&mut self, record: Record, class: Class, order: &Order) {
        self.group(class).push(record, order);
        self.last_strong_write = record.time;
    }

    #[inline]
    fn observe(&mut self, visit: &Visit<'_>) {
        let Visit { record, class, .. } = *visit;
        let mut newest_write = self.last_strong_write;
        if class.writes() {
            // An update stands for the writes that it has observed. For those of other blocks it
            // takes two, from different blocks: a block-scope access may conflict with one alone.
            let previous = self.last_update.replace((record, class));
            let previous = previous.filter(|it| it.0.block != record.block && it.1 == class);
            let horizon = previous
                .filter(|_| !class.has_block_scope())
                .map_or(0, |it| it.0.time);
            let is_needed = |old: &Record| old.block != record.block && old.time >= horizon;
            self.group(class).records.retain(is_needed);
            self.drop_idle_observations();
            newest_write = self.strong_write_times().max().unwrap_or(0);
        }
        if self.strong_write_times().next().is_none() {
            return;
        }
        let recent = self.observations.iter().rev().take(RECENT_OBSERVATIONS);
        let lanes = recent
            .take_while(|old| old.time > newest_write)
            .filter(|old| old.is_of_same_warp(record))
            .fold(record.lanes, |lanes, old| lanes & !old.lanes);
        if lanes != 0 {
            append(&mut self.observations, record.with_lanes(lanes));
        }
    }

    #[inline]
    fn strong_write_times(&self) -> impl Iterator<Item = Time> {
        let groups = self
            .groups
            .iter()
            .filter(|group| group.class.is_strong_write());
        groups
            .flat_map(|group| &group.records)
            .map(|record| record.time)
    }

    #[inline]
    fn drop_idle_observations(&mut self) {
        let oldest_write = self.strong_write_times().min().unwrap_or(Time::MAX);
        let idle = self
            .observations
            .partition_point(|it| it.time <= oldest_write);
        self.observations.drain(..idle);
    }

    #[inline]
    fn group(&mut self, class: Class) -> &mut Group {
        let index = self.groups.iter().position(|group| group.class == class);
        let index = index.unwrap_or_else(|| {
            self.groups.reserve_exact(1);
            self.groups.push(Group {
                class,
                records: Vec::new(),
                sole_block: None,
                known_to: None,
            });
            self.groups.len() - 1
        });
        &mut self.groups[index]
    }

    /// Drops what the sealed accesses of a block that has just ended stand for.
    #[inline]
    pub fn settle(&mut self, block: BlockId, blocks: &Blocks) {
        if let Some((update, class)) = self.last_update.filter(|it| it.0.block == block)
            && !class.has_block_scope()
        {
            // Every later access is by another block, so now one update is enough.
            self.group(class)
                .records
                .retain(|old| old.time >= update.time);
            self.drop_idle_observations();
        }
        let mut sealed_write = None;
        for group in &mut self.groups {
            let own = group.records.iter().rev();
            let sealed = own
                .take_while(|record| record.block == block)
                .filter(|&&record| blocks.is_sealed(record));
            let Some(&last) = sealed.max_by_key(|record| record.time) else {
                continue;
            };
            // A strong write may yet be observed, which would not order those after it.
            let is_strong_write = group.class.is_strong_write();
            group
                .records
                .retain(|record| is_strong_write && record.time > last.time);
            let last = last.with_lanes(1 << last.lanes.trailing_zeros());
            group.records.insert(0, last);
            if group.class == Class::WEAK_WRITE {
                sealed_write = Some(last);
            }
        }
        if let Some(write) = sealed_write {
            self.clear();
            self.group(Class::WEAK_WRITE).records.push(write);
        }
    }
}

impl Group {
    /// Finds one rival for each lane of the visit that has any.
    #[inline]
    fn compare(
        &mut self,
        visit: &Visit<'_>,
        observations: &[Record],
        offset: u64,
        clashes: &mut Vec<Clash>,
    ) {
        let Visit { record, order, .. } = *visit;
        let conflict = self.class.conflict(visit.class);
        let block = Some(record.block);
        if conflict == Conflict::Never
            || conflict == Conflict::BetweenBlocks && self.sole_block == block
            || self.known_to == block
        {
            return;
        }
        let is_observed = |old: Record, thread: usize| {
            let mut later = observations
                .iter()
                .rev()
                .take_while(|it| it.time > old.time);
            later.any(|&read| order.unknown_to(thread, read) != read.lanes)
        };

        let (mut unaccused, mut is_all_known) = (record.lanes, true);
        for &old in self.records.iter().rev() {
            if order.unknown_to_block(old) == 0 {
                continue;
            }
            is_all_known = false;
            if !conflict.holds_between(old.block, record.block) {
                continue;
            }
            for lane in bits(unaccused) {
                let later = record.with_lanes(1 << lane);
                let rivals = order.unknown_to(later.thread(), old);
                if rivals != 0
                    && !(self.class.is_strong_write() && is_observed(old, later.thread()))
                {
                    unaccused &= !later.lanes;
                    clashes.push(Clash {
                        earlier: (old.with_lanes(1 << rivals.trailing_zeros()), self.class),
                        later: (later, visit.class),
                        offset,
                    });
                }
            }
            if unaccused == 0 {
                break;
            }
        }
        if is_all_known {
            self.known_to = block;
        }
    }

    #[inline]
    fn push(&mut self, record: Record, order: &Order) {
        let is_sole = self.records.is_empty() || self.sole_block == Some(record.block);
        (self.sole_block, self.known_to) = (is_sole.then_some(record.block), None);
        if self.records.len() == self.records.capacity() {
            self.drop_superseded(order);
            // With half of the room free, tidying takes a constant time for each record.
            self.records.reserve(self.records.len());
        }
        append(&mut self.records, record);
    }

    /// An access stands for those of its class that its thread made earlier, and for those that its
    /// block made before a barrier.
    #[inline]
    fn drop_superseded(&mut self, order: &Order) {
        let key = |record: &Record| (record.block == order.block, record.block, record.time);
        self.records.sort_by_key(|record| Reverse(key(record)));
        for of_block in self.records.chunk_by_mut(|a, b| a.block == b.block) {
            let newest = of_block[0];
            let has_passed_barrier = newest.block == order.block && newest.time >= order.barrier;
            let mut seen = [0; WARP_SIZE];
            for record in of_block {
                let seen = &mut seen[usize::from(record.warp)];
                record.lanes &= !*seen;
                *seen |= record.lanes;
                if has_passed_barrier && record.time < order.barrier {
                    record.lanes = 0;
                }
            }
        }
        self.records.retain(|record| record.lanes != 0);
        self.records.reverse();
    }
}

/// The lanes of one instruction share a record.
#[inline]
fn append(records: &mut Vec<Record>, new: Record) {
    match records.last_mut() {
        Some(last)
            if last.is_of_same_warp(new) && (last.time, last.site) == (new.time, new.site) =>
        {
            last.lanes |= new.lanes;
        }
        _ => records.push(new),
    }
}
