//! A trace in the making, whose tables hold each thing once.

use fnv::FnvHashMap;
use sim_events::{Mask, WARP_SIZE};
use sim_report::Location;
use sim_report::trace::{Effect, Flow, Operation, RowNumber, Trace};

#[derive(Default)]
pub struct Tables {
    pub trace: Trace,
    /// Roughly how many numbers the trace holds.
    pub numbers: usize,
    rows: FnvHashMap<Vec<u32>, u32>,
    texts: FnvHashMap<String, u32>,
    flows: FnvHashMap<Flow, u32>,
    places: FnvHashMap<Location, u32>,
}

impl Tables {
    pub const EMPTY_ROW: RowNumber = 0;
    pub const EMPTY_TEXT: u32 = 0;

    pub fn new() -> Self {
        let mut tables = Self::default();
        tables.row(&[]);
        tables.text(String::new());
        tables
    }

    pub fn row(&mut self, row: &[u32]) -> RowNumber {
        if let Some(&number) = self.rows.get(row) {
            return number;
        }
        self.numbers += row.len();
        self.rows.insert(row.to_vec(), self.rows.len() as u32);
        self.trace.rows.push(row.to_vec());
        self.rows.len() as u32 - 1
    }

    /// A row with a number for each of `lanes`.
    pub fn lane_row(
        &mut self,
        lanes: Mask,
        number: &mut dyn FnMut(&mut Self, usize) -> u32,
    ) -> RowNumber {
        let (mut row, mut length) = ([0; WARP_SIZE], 0);
        for lane in lanes.lanes() {
            (row[lane], length) = (number(self, lane), lane + 1);
        }
        let first = row[lanes.first()];
        match lanes.lanes().all(|lane| row[lane] == first) {
            true => self.row(&[first]),
            false => self.row(&row[..length]),
        }
    }

    pub fn text(&mut self, text: String) -> u32 {
        *self.texts.entry(text).or_insert_with_key(|text| {
            self.numbers += 1 + text.len() / 4;
            self.trace.texts.push(text.clone());
            self.trace.texts.len() as u32 - 1
        })
    }

    pub fn place(&mut self, location: Location) -> u32 {
        *self.places.entry(location).or_insert_with_key(|location| {
            self.trace.places.push(location.clone());
            self.trace.places.len() as u32 - 1
        })
    }

    pub fn push(&mut self, flow: Flow, lanes: Mask, effect: Effect) {
        if lanes.is_empty() {
            return;
        }
        let flow = *self.flows.entry(flow).or_insert_with_key(|flow| {
            self.numbers += flow.0.len() + flow.1.len();
            self.trace.flows.push(flow.clone());
            self.trace.flows.len() as u32 - 1
        });
        self.numbers += 5;
        self.trace.operations.push(Operation {
            flow,
            lanes: lanes.0,
            effect,
        });
    }
}
