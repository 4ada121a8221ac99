//! Reduces instructions to movements of data, which the page follows backwards to tell a cell's story.

use fnv::FnvHashMap;
use sim_events::{
    Access, At, Class, Cooperation, Instruction, Intent, LaunchView, Mask, Matrix, Operation, Part,
    Passage, Place, Register, RegisterFile, Route, RowId, Sources, Space, Values,
};
use sim_report::trace::{Effect, Flow};

use crate::matrices::{self, Gathering, Held};
use crate::memory::Memory;
use crate::tables::Tables;

/// Somewhere that a thread keeps 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Word {
    Row {
        frame: usize,
        row: RowId,
    },
    Stack {
        address: u64,
    },
    /// Stands for one byte that a lane moves for a copy or for its warp's matrix.
    Byte {
        offset: u32,
    },
    /// A part of what an instruction on matrices has gathered from other lanes.
    Gathered {
        number: usize,
    },
}

pub struct Operations<'a> {
    launch: &'a dyn LaunchView,
    memory: Memory,
    words: FnvHashMap<Word, u32>,
    sources: FnvHashMap<Matrix, Sources>,
    /// The text of each value that has been seen, by its bits, its size and its type.
    values: FnvHashMap<(u128, u32, &'static str), u32>,
}

fn rows(frame: usize, registers: &[Register]) -> Vec<Word> {
    let rows = registers.iter().flat_map(|it| [it.low, it.high]);
    let rows = rows.filter(|&row| row != RowId::ZERO);
    rows.map(|row| Word::Row { frame, row }).collect()
}

fn stack(address: u64, bytes: u32) -> Vec<Word> {
    let words = address / 4..(address + u64::from(bytes)).div_ceil(4);
    words.map(|it| Word::Stack { address: 4 * it }).collect()
}

/// Whether its data are in none of the lane's own registers.
fn is_by_bytes(instruction: &Instruction, access: &Access<'_>) -> bool {
    matches!(access.route, Route::AsyncCopy | Route::Bulk) || instruction.matrix.is_some()
}

/// The words in which a thread holds `bytes` at `offset` of an access's `element`.
fn carriers(
    (at, instruction): (&At, &Instruction),
    (access, values): (&Access<'_>, Values<'_>),
    element: usize,
    (offset, bytes): (u32, u32),
) -> Vec<Word> {
    let registers = match access.intent {
        Intent::Write => &instruction.reads,
        Intent::Read | Intent::Update => &instruction.writes,
    };
    if is_by_bytes(instruction, access) {
        let start = element as u32 * values.element_bytes + offset;
        return (start..start + bytes)
            .map(|offset| Word::Byte { offset })
            .collect();
    }
    if access.route == Route::Fill {
        return Vec::new();
    }
    if access.route == Route::Texture || registers.len() != values.elements.len() {
        return rows(at.frame, registers);
    }
    let Register { low, high } = registers[element];
    let register = match (offset, bytes < values.element_bytes) {
        (4.., true) => Register::narrow(high),
        (_, true) => Register::narrow(low),
        _ => registers[element],
    };
    rows(at.frame, &[register])
}

impl<'a> Operations<'a> {
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            memory: Memory::default(),
            words: FnvHashMap::default(),
            sources: FnvHashMap::default(),
            values: FnvHashMap::default(),
        }
    }

    fn flow(&mut self, reads: &[Word], writes: &[Word]) -> Flow {
        let mut number = |word: &Word| {
            let next = self.words.len() as u32;
            *self.words.entry(*word).or_insert(next)
        };
        let reads = reads.iter().map(&mut number).collect();
        Flow(reads, writes.iter().map(number).collect())
    }

    /// `at` has the lanes that pass the guard.
    pub fn instruction(
        &mut self,
        tables: &mut Tables,
        at: &At,
        instruction: &Instruction,
        registers: &dyn RegisterFile,
    ) {
        if let (Class::Matrix, Some(matrix)) = (instruction.class, instruction.matrix) {
            return self.mix(tables, at, (instruction, matrix), registers);
        }
        let (reads, writes) = (&instruction.reads, rows(at.frame, &instruction.writes));
        let mut compute = |reads: &[Register], lanes| {
            let flow = self.flow(&rows(at.frame, reads), &writes);
            tables.push(flow, lanes, Effect::Compute);
        };
        match instruction.class {
            Class::Compute(Operation::Select, _) => {
                let predicate = registers.read(reads[2]);
                let first = at.lanes.filter(|lane| predicate[lane] & 1 != 0);
                compute(&reads[..1], first);
                compute(&reads[1..2], at.lanes - first);
            }
            // The old values are gone. The accesses that follow add what takes their place.
            Class::Load | Class::Texture => compute(&[], at.lanes),
            Class::Atomic | Class::Collective | Class::Call => {}
            _ if writes.is_empty() => {}
            _ => compute(reads, at.lanes),
        }
    }

    fn mix(
        &mut self,
        tables: &mut Tables,
        at: &At,
        (instruction, matrix): (&Instruction, Matrix),
        registers: &dyn RegisterFile,
    ) {
        let reads = &instruction.reads[..instruction.reads_that_count(registers)];
        let sources = self
            .sources
            .entry(matrix)
            .or_insert_with(|| matrix.sources());
        let gatherings = matrices::of_registers(sources, reads, &instruction.writes);
        self.gather(tables, at, gatherings, false);
    }

    /// A target may be another's source, so none is written until all are gathered. Each `adds` to
    /// what it holds, or replaces that.
    fn gather(&mut self, tables: &mut Tables, at: &At, gatherings: Vec<Gathering>, adds: bool) {
        if at.lanes.is_empty() {
            return;
        }
        let words = |held: &Held| match *held {
            Held::Register(register) => rows(at.frame, &[register]),
            Held::Byte(offset) => vec![Word::Byte { offset }],
        };
        let (mut results, mut number) = (Vec::new(), 0);
        for Gathering { target, sources } in gatherings {
            let mut parts = if adds { words(&target) } else { Vec::new() };
            for (masks, held) in sources {
                let (part, reads) = (
                    Word::Gathered { number },
                    Vec::from_iter(held.iter().flat_map(words)),
                );
                let masks = tables.lane_row(Mask::ALL, &mut |_, lane| masks[lane]);
                tables.push(
                    self.flow(&reads, &[part]),
                    Mask::ALL,
                    Effect::Gathering { masks },
                );
                parts.push(part);
                number += 1;
            }
            results.push(self.flow(&parts, &words(&target)));
        }
        for flow in results {
            tables.push(flow, Mask::ALL, Effect::Compute);
        }
    }

    pub fn collective(&mut self, tables: &mut Tables, at: &At, kind: Cooperation, masks: &[u32]) {
        let instruction = &self.launch.code_of(at.routine)[at.pc];
        let (data, writes) = (instruction.reads.get(..1), &instruction.writes);
        let (effect, results) = match kind {
            Cooperation::Sync => return,
            Cooperation::Shuffle { sources } => {
                let sources = tables.lane_row(at.lanes, &mut |_, lane| sources[lane].into());
                // The second result says only whether the source is in range.
                (Effect::Shuffle { sources }, writes.len().min(1))
            }
            Cooperation::Combination => {
                let masks = tables.lane_row(at.lanes, &mut |_, lane| masks[lane]);
                (Effect::Combination { masks }, writes.len())
            }
        };
        let [reads, results, others] = [
            data.unwrap_or_default(),
            &writes[..results],
            &writes[results..],
        ]
        .map(|registers| rows(at.frame, registers));
        tables.push(self.flow(&reads, &results), at.lanes, effect);
        if !others.is_empty() {
            tables.push(self.flow(&[], &others), at.lanes, Effect::Compute);
        }
    }

    pub fn passage(&mut self, tables: &mut Tables, at: &At, passage: &Passage<'_>) {
        for passed in passage.values {
            let words = |frame, place| match place {
                Place::Register(register) => rows(frame, &[register]),
                Place::Local(address) => stack(address, passed.bytes),
            };
            let from = words(at.frame, passed.from);
            for (word, to) in words(passage.frame, passed.to).into_iter().enumerate() {
                let flow = self.flow(from.get(word..=word).unwrap_or_default(), &[to]);
                tables.push(flow, at.lanes, Effect::Compute);
            }
        }
    }

    /// `block` is an index among the traced blocks.
    pub fn access(&mut self, tables: &mut Tables, block: usize, at: &At, access: &Access<'_>) {
        let instruction = &self.launch.code_of(at.routine)[at.pc];
        let Some(matrix) = instruction.matrix else {
            return self.reach(tables, block, at, access);
        };
        if access.intent == Intent::Write {
            self.gather(
                tables,
                at,
                matrices::of_stored_rows(matrix, &instruction.reads),
                false,
            );
            return self.reach(tables, block, at, access);
        }
        self.reach(tables, block, at, access);
        let gatherings = match (matrix, access.route) {
            (Matrix::Product(product), Route::Warpgroup { tile, first_chunk }) => {
                let first = usize::from(first_chunk);
                matrices::of_tile(
                    &product,
                    tile,
                    first..first + at.lanes.count() as usize,
                    &instruction.writes,
                )
            }
            _ => matrices::of_loaded_rows(matrix, &instruction.writes),
        };
        self.gather(tables, at, gatherings, true);
    }

    fn reach(&mut self, tables: &mut Tables, block: usize, at: &At, access: &Access<'_>) {
        let Some(values) = access.written.or(access.read) else {
            return;
        };
        let mut remaining = at.lanes;
        while !remaining.is_empty() {
            let first = access.addresses[remaining.first()];
            let (reached, size) = ((block, access.space), values.element_bytes);
            let is_private = matches!(access.space, Space::Local | Space::Param);
            let array = (!is_private)
                .then(|| (self.memory).array_at(tables, self.launch, reached, (first, size)))
                .flatten();
            // Lanes go together if they meet the same parts of their elements.
            let lanes = remaining.filter(|lane| {
                let address = access.addresses[lane];
                let Some(buffer) = array.map(|it| self.memory.buffer(it)) else {
                    return address == first;
                };
                let size = buffer.element.as_ref().map_or(1, |it| it.size.max(1));
                buffer.contains(address) && address.abs_diff(first).is_multiple_of(size)
            });
            remaining -= lanes;
            let at = &At { lanes, ..*at };
            for element in 0..values.elements.len() {
                match array {
                    Some(array) => self.cells(tables, at, (access, values), array, element),
                    None if is_private => self.stack(tables, at, (access, values), element),
                    None => {}
                }
            }
        }
    }

    fn stack(
        &mut self,
        tables: &mut Tables,
        at: &At,
        (access, values): (&Access<'_>, Values<'_>),
        element: usize,
    ) {
        let instruction = &self.launch.code_of(at.routine)[at.pc];
        let size = values.element_bytes;
        let address = access.addresses[at.lanes.first()] + element as u64 * u64::from(size);
        let held = carriers((at, instruction), (access, values), element, (0, size));
        let kept = stack(address, size);
        let flow = match access.intent {
            Intent::Write if size >= 4 => self.flow(&held, &kept),
            Intent::Write => self.flow(&[held, kept.clone()].concat(), &kept),
            Intent::Read | Intent::Update => self.flow(&kept, &held),
        };
        tables.push(flow, at.lanes, Effect::Compute);
    }

    /// Adds an operation for each number in one element of an access.
    fn cells(
        &mut self,
        tables: &mut Tables,
        at: &At,
        (access, values): (&Access<'_>, Values<'_>),
        array: usize,
        element: usize,
    ) {
        let instruction = &self.launch.code_of(at.routine)[at.pc];
        let size = values.element_bytes;
        let start = |lane: usize| access.addresses[lane] + element as u64 * u64::from(size);
        let first = start(at.lanes.first());
        let parts: Vec<Part> = self.memory.buffer(array).parts(first, size).collect();
        for part in parts {
            let offset = part.address.wrapping_sub(first);
            let cells = tables.lane_row(at.lanes, &mut |tables, lane| {
                let address = start(lane).wrapping_add(offset);
                self.memory.cell(tables, array, address, size)
            });
            let number = part.number.unwrap_or_else(|| {
                let seen = at.lanes.lanes().map(|lane| values.elements[element][lane]);
                self.memory.guess(array, size, &Vec::from_iter(seen))
            });
            let mut texts = |values: Values<'_>, lanes: Mask| {
                tables.lane_row(lanes, &mut |tables, lane| {
                    let bits = u128::from(values.elements[element][lane]);
                    let bits = bits & ((1 << (8 * size.min(8))) - 1);
                    let mut text = || tables.text(part.show(first, size, bits, number));
                    match (offset, part.bytes == size) {
                        (0, true) => {
                            let known = self.values.entry((bits, size, number));
                            *known.or_insert_with(text)
                        }
                        _ => text(),
                    }
                })
            };
            let shown = texts(values, at.lanes);
            let before = access.read.map(|read| match access.intent {
                Intent::Update => texts(read, at.lanes),
                _ => shown,
            });
            let piece = (u32::try_from(offset).unwrap_or(0), part.bytes.min(size));
            let held = carriers((at, instruction), (access, values), element, piece);
            let values = shown;
            let (flow, effect) = match (access.intent, before) {
                (Intent::Read, _) if is_by_bytes(instruction, access) => {
                    (self.flow(&[], &held), Effect::Read { cells, values })
                }
                // A word can gather several cells.
                (Intent::Read, _) => (self.flow(&held, &held), Effect::Read { cells, values }),
                (Intent::Update, Some(before)) if access.route == Route::Bulk => (
                    self.flow(&held, &[]),
                    Effect::Update {
                        cells,
                        values,
                        before,
                    },
                ),
                (Intent::Update, Some(before)) => (
                    self.flow(&rows(at.frame, &instruction.reads), &held),
                    Effect::Update {
                        cells,
                        values,
                        before,
                    },
                ),
                _ => (self.flow(&held, &[]), Effect::Write { cells, values }),
            };
            let failed = access.failed & at.lanes;
            tables.push(flow, at.lanes - failed, effect);
            if let (false, Some(values)) = (failed.is_empty(), before) {
                let read = Effect::Read { cells, values };
                tables.push(self.flow(&[], &held), failed, read);
            }
        }
    }
}
