//! What is remembered of each location in one buffer.
//!
//! Most locations need one record, which fits in a cell of 12 bytes. The others point to a
//! [`History`]. A page is made when it is first touched, with a cell for each piece as wide as the
//! narrowest access that it has seen.

use std::iter::repeat_n;

use crate::access::{Operation, WARP_SIZE};
use crate::blocks::Blocks;
use crate::history::{History, Visit};
use crate::message::Message;
use crate::order::Order;
use crate::race::{Clash, Exhausted};
use crate::record::{BlockId, Class, Record, Time};

pub const PAGE_BYTES: u64 = 1024;

/// With a time, it is one thread's access. Without, `block` is 0 or the number of a history, from 1.
#[derive(Clone, Copy, Default)]
struct Cell {
    block: BlockId,
    time: Time,
    /// From the low bits up: the class, the thread and the site.
    packed: u32,
}

const THREAD_BITS: u32 = 10;

impl Cell {
    #[inline(always)]
    fn of_record(record: Record, class: Class) -> Self {
        let site_and_thread = record.site << THREAD_BITS | record.thread() as u32;
        Self {
            block: record.block,
            time: record.time,
            packed: site_and_thread << Class::BITS | u32::from(class.0),
        }
    }

    #[inline]
    fn of_history(index: usize) -> Self {
        Self {
            block: index as u32 + 1,
            ..Self::default()
        }
    }

    #[inline(always)]
    fn record(self) -> Option<(Record, Class)> {
        let thread = (self.packed >> Class::BITS) as usize % (1 << THREAD_BITS);
        let record = Record {
            block: self.block,
            time: self.time,
            site: self.packed >> (Class::BITS + THREAD_BITS),
            lanes: 1 << (thread % WARP_SIZE),
            warp: (thread / WARP_SIZE) as u8,
        };
        let class = Class(self.packed as u8 % (1 << Class::BITS));
        (self.time != 0).then_some((record, class))
    }

    #[inline(always)]
    fn history(self) -> Option<usize> {
        (self.time == 0 && self.block != 0).then(|| self.block as usize - 1)
    }

    /// Takes in an access if one record is still enough and there is plainly no race.
    #[inline(always)]
    fn absorb(&mut self, visit: &Visit<'_>) -> bool {
        let Visit { record, class, .. } = *visit;
        if visit.operation == Operation::Probe {
            return self.history().is_none() && !self.record().is_some_and(|it| it.1.writes());
        }
        let is_replaced = match self.record() {
            None => self.history().is_none(),
            Some((old, old_class)) => {
                if !class.writes() && old_class == class && visit.blocks.is_sealed(old) {
                    return true;
                }
                let is_own = old.is_of_same_warp(record) && old.lanes == record.lanes;
                // Nobody can learn of the write without learning of this read.
                if (old_class, class) == (Class::WEAK_WRITE, Class::WEAK_READ) {
                    return is_own && old.time >= visit.order.last_sync;
                }
                let is_before =
                    is_own || old.block == record.block && old.time < visit.order.barrier;
                let is_observed = visit.operation == Operation::Update && old.block == record.block;
                is_before && class == Class::WEAK_WRITE
                    || old_class == class && (is_before || is_observed)
            }
        };
        let fits = is_replaced && record.lanes & (record.lanes - 1) == 0;
        if fits {
            *self = Self::of_record(record, class);
        }
        fits
    }
}

#[derive(Default)]
struct Page {
    cells: Box<[Cell]>,
    /// The logarithm of the bytes that a cell covers.
    shift: u32,
    is_used: bool,
}

/// The cells of one lane's access.
#[derive(Clone, Copy)]
pub struct Place {
    page: usize,
    first: usize,
    end: usize,
}

#[derive(Default)]
pub struct Shadow {
    pages: Vec<Page>,
    histories: Vec<History>,
    free: Vec<usize>,
}

/// What a visit leaves for the detector to do.
#[derive(Default)]
pub struct Aftermath {
    pub clashes: Vec<Clash>,
    /// The histories that the block has come to for the first time.
    pub unsettled: Vec<usize>,
}

impl Shadow {
    #[inline(always)]
    pub fn place(&mut self, offset: u64, bytes: u32) -> Result<Place, Exhausted> {
        let index = (offset / PAGE_BYTES) as usize;
        let shift = match self.pages.get(index) {
            Some(page) if page.is_used && 1 << page.shift <= bytes => page.shift,
            _ => self.prepare(index, bytes.trailing_zeros())?,
        };
        let first = (offset % PAGE_BYTES) as usize >> shift;
        Ok(Place {
            page: index,
            first,
            end: first + (bytes as usize >> shift),
        })
    }

    /// Gives a page cells that are narrow enough, and says how narrow.
    #[inline]
    fn prepare(&mut self, index: usize, shift: u32) -> Result<u32, Exhausted> {
        if self.pages.len() <= index {
            let missing = index + 1 - self.pages.len();
            self.pages.try_reserve(missing).map_err(|_| Exhausted)?;
            self.pages.resize_with(index + 1, Page::default);
        }
        let page = &mut self.pages[index];
        page.is_used = true;
        if !page.cells.is_empty() && page.shift <= shift {
            return Ok(page.shift);
        }
        let (mut cells, count) = (Vec::new(), PAGE_BYTES as usize >> shift);
        cells.try_reserve_exact(count).map_err(|_| Exhausted)?;
        let wide = std::mem::take(&mut page.cells);
        for &cell in &wide {
            let pieces = count / wide.len();
            let Some(history) = cell.history() else {
                cells.extend(repeat_n(cell, pieces));
                continue;
            };
            cells.push(cell);
            for piece in 1..pieces as u64 {
                let copy = self.new_history()?;
                self.histories[copy] = self.histories[history].clone();
                self.histories[copy].offset += piece << shift;
                self.histories[copy].visitor = None;
                cells.push(Cell::of_history(copy));
            }
        }
        cells.resize(count, Cell::default());
        (self.pages[index].cells, self.pages[index].shift) = (cells.into(), shift);
        Ok(shift)
    }

    #[inline]
    fn new_history(&mut self) -> Result<usize, Exhausted> {
        if let Some(index) = self.free.pop() {
            return Ok(index);
        }
        self.histories.try_reserve(1).map_err(|_| Exhausted)?;
        self.histories.push(History::default());
        Ok(self.histories.len() - 1)
    }

    /// The number of a cell's history, which is made if need be.
    #[inline]
    fn spill(&mut self, page: usize, cell: usize, order: &Order) -> Result<usize, Exhausted> {
        let old = self.pages[page].cells[cell];
        if let Some(index) = old.history() {
            return Ok(index);
        }
        let index = self.new_history()?;
        let history = &mut self.histories[index];
        history.offset = page as u64 * PAGE_BYTES + ((cell as u64) << self.pages[page].shift);
        history.visitor = None;
        if let Some((record, class)) = old.record() {
            history.insert(record, class, order);
        }
        self.pages[page].cells[cell] = Cell::of_history(index);
        Ok(index)
    }

    /// Puts a history back into its cell, if it fits. A free one has nothing to put.
    #[inline]
    fn shrink(&mut self, index: usize) {
        let history = &mut self.histories[index];
        if let Some((record, class)) = history.only_record() {
            let page = &mut self.pages[(history.offset / PAGE_BYTES) as usize];
            page.cells[(history.offset % PAGE_BYTES) as usize >> page.shift] =
                Cell::of_record(record, class);
            history.clear();
            self.free.push(index);
        }
    }

    #[inline(always)]
    pub fn visit(
        &mut self,
        place: Place,
        visit: &Visit<'_>,
        aftermath: &mut Aftermath,
    ) -> Result<(), Exhausted> {
        for cell in place.first..place.end {
            if !self.pages[place.page].cells[cell].absorb(visit) {
                self.visit_history(place.page, cell, visit, aftermath)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn visit_history(
        &mut self,
        page: usize,
        cell: usize,
        visit: &Visit<'_>,
        aftermath: &mut Aftermath,
    ) -> Result<(), Exhausted> {
        let index = self.spill(page, cell, visit.order)?;
        let history = &mut self.histories[index];
        history.visit(visit, &mut aftermath.clashes);
        if history.visitor.replace(visit.record.block) != Some(visit.record.block) {
            aftermath.unsettled.push(index);
        }
        if visit.class == Class::WEAK_WRITE {
            self.shrink(index);
        }
        Ok(())
    }

    #[inline]
    pub fn messages(&self, place: Place) -> impl Iterator<Item = &Message> {
        let cells = self.pages[place.page].cells[place.first..place.end].iter();
        cells.filter_map(|cell| self.histories[cell.history()?].message.as_deref())
    }

    /// Lets `change` replace the message of each cell.
    #[inline]
    pub fn change_messages(
        &mut self,
        place: Place,
        order: &Order,
        change: impl Fn(&mut Option<Box<Message>>),
    ) -> Result<(), Exhausted> {
        for cell in place.first..place.end {
            let index = self.spill(place.page, cell, order)?;
            change(&mut self.histories[index].message);
        }
        Ok(())
    }

    #[inline]
    pub fn settle(&mut self, history: usize, block: BlockId, blocks: &Blocks) {
        self.histories[history].settle(block, blocks);
        self.shrink(history);
    }

    /// Forgets every access, and keeps the room.
    #[inline]
    pub fn clear(&mut self) {
        let has_histories = self.free.len() < self.histories.len();
        for page in self.pages.iter_mut().filter(|page| page.is_used) {
            if has_histories {
                for index in page.cells.iter().filter_map(|cell| cell.history()) {
                    self.histories[index].clear();
                    self.free.push(index);
                }
            }
            page.cells.fill(Cell::default());
            page.is_used = false;
        }
    }
}
