//! The memory that threads can share, piece by piece.

use std::collections::BTreeMap;

use sim_events::{Buffer, Intent, LaunchView, Mask, PerLane};

/// Completes a sentence about a thread.
#[cold]
pub fn action(buffer: &Buffer, intent: Intent, address: u64, bytes: u32) -> String {
    format!("{} {}", intent.verb(), buffer.place(address, bytes))
}

pub struct Touched {
    pub buffer: Buffer,
    /// Buffers are numbered from 0 as they are first touched.
    pub number: usize,
}

impl Touched {
    /// Those of `lanes` whose addresses are in the buffer.
    #[inline(always)]
    pub fn lanes_inside(&self, lanes: Mask, addresses: &PerLane<u64>) -> Mask {
        // Nearly always all are, and this test of them all has no branches.
        let last = self.buffer.bytes.wrapping_sub(1);
        let signs = addresses.iter().fold(0, |signs, &address| {
            let offset = self.buffer.offset_of(address);
            signs | offset | last.wrapping_sub(offset)
        });
        match signs >> 63 {
            0 => lanes,
            _ => lanes.filter(|lane| self.buffer.contains(addresses[lane])),
        }
    }
}

/// The buffers that a launch has touched so far.
pub struct Buffers<'a> {
    launch: &'a dyn LaunchView,
    list: Vec<Touched>,
    numbers_by_start: BTreeMap<u64, usize>,
    /// A loop often goes to and fro between two.
    latest: [usize; 2],
}

impl<'a> Buffers<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            list: Vec::new(),
            numbers_by_start: BTreeMap::new(),
            latest: [0; 2],
        }
    }

    #[inline]
    pub fn starting_at(&self, start: u64) -> &Buffer {
        &self.list[self.numbers_by_start[&start]].buffer
    }

    #[inline]
    pub fn holding(&mut self, address: u64) -> Option<&Touched> {
        let holds = |number: &usize| {
            let touched = self.list.get(*number);
            touched.is_some_and(|it| it.buffer.contains(address))
        };
        if let Some(number) = self.latest.into_iter().find(holds) {
            return self.list.get(number);
        }
        let below = self.numbers_by_start.range(..=address).next_back();
        let number = match below.map(|(_, &number)| number).filter(holds) {
            Some(number) => number,
            None => {
                let (buffer, number) = (self.launch.buffer_at(address)?, self.list.len());
                self.numbers_by_start.insert(buffer.start, number);
                self.list.push(Touched { buffer, number });
                number
            }
        };
        self.latest = [number, self.latest[0]];
        self.list.get(number)
    }
}
