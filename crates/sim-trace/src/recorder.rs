//! The observer that writes the log.
//!
//! When the log outgrows its limit, the oldest stints lose their details. A story that runs into one
//! says which blocks it missed, and the caller can record again with those in [`Focus`].

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fnv::FnvHashMap;
use sim_events::{
    Access, At, Class, Cooperation, Event, HostWork, Instruction, LaunchView, Listener, Mask,
    Needs, Observed, Observer, Operation, PerLane, RegisterFile, Route, Space, Type, WARP_SIZE,
    Watch,
};

use crate::in_flight::InFlight;
use crate::log::{self, Act, Code, Entry, Focus, Launch, Moment, Rarity, Recording, Stint};

const DETAIL_BYTES: usize = 384 << 20;
/// With the blocks in focus, and the writes of all.
const MOST_BYTES: usize = 640 << 20;
/// So that a block which runs for long can lose its early details alone.
const ENTRIES_PER_STINT: usize = 1 << 18;

/// Clones share one recording.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    recording: Recording,
    focus: Focus,
    bytes: usize,
    /// The stints before this moment have no details left to lose.
    thinned: usize,
    pattern_numbers: FnvHashMap<PerLane<u64>, u32>,
}

impl Recorder {
    pub fn new(focus: Focus) -> Self {
        Self(Arc::new(Mutex::new(State {
            focus,
            ..State::default()
        })))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What has been recorded since the last call.
    pub fn take(&self) -> Recording {
        let mut state = self.lock();
        let fresh = State {
            focus: state.focus.clone(),
            ..State::default()
        };
        std::mem::replace(&mut *state, fresh).recording
    }
}

impl Observer for Recorder {
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        let mut state = std::mem::take(&mut *self.lock());
        state.recording.note_inputs(launch);
        Box::new(Taping {
            record: Launch {
                kernel: launch.kernel_name(),
                shape: launch.shape(),
                buffers: launch.argument_buffers(),
                routines: FnvHashMap::default(),
                end: 0,
            },
            stint: Stint::of((state.recording.launches.len(), 0)),
            recorder: self,
            launch,
            state,
            routine: None,
            latest_patterns: Vec::new(),
            operands: Vec::new(),
            in_flight: InFlight::default(),
        })
    }

    fn note(&mut self, work: HostWork) {
        let mut state = self.lock();
        state.bytes += size_of::<Moment>();
        state.recording.is_cut |= state.bytes > MOST_BYTES;
        if !state.recording.is_cut {
            state.recording.timeline.push(Moment::Host(work));
        }
    }
}

impl State {
    fn add(&mut self, mut stint: Stint) {
        stint.entries.shrink_to_fit();
        stint.accesses.shrink_to_fit();
        stint.words.shrink_to_fit();
        self.bytes += stint.bytes();
        self.recording.timeline.push(Moment::Stint(stint));
        while self.bytes > DETAIL_BYTES && self.thinned < self.recording.timeline.len() {
            if let Moment::Stint(old) = &mut self.recording.timeline[self.thinned]
                && !self.focus.contains(&old.block)
            {
                self.bytes -= old.bytes();
                old.drop_details();
                self.bytes += old.bytes();
            }
            self.thinned += 1;
        }
        self.recording.is_cut |= self.bytes > MOST_BYTES;
    }

    fn number_of(&mut self, pattern: &PerLane<u64>) -> u32 {
        *self.pattern_numbers.entry(*pattern).or_insert_with(|| {
            self.bytes += 2 * size_of_val(pattern);
            self.recording.patterns.push(*pattern);
            self.recording.patterns.len() as u32 - 1
        })
    }

    /// A loop of launches shares one copy of its kernel's code.
    fn code(&self, launch: &dyn LaunchView, at: &At) -> Arc<Code> {
        let instructions = launch.code_of(at.routine);
        let recent = self.recording.launches.iter().rev().take(8);
        let mut known = recent.filter_map(|it| it.routines.get(&(at.routine.0 as u16)));
        let locate = |instruction: &Instruction| launch.locate(instruction.origin);
        let is_same = |code: &&Arc<Code>| {
            code.instructions == instructions && code.locations[at.pc] == launch.locate(at.origin)
        };
        known.find(is_same).cloned().unwrap_or_else(|| {
            Arc::new(Code {
                instructions: instructions.to_vec(),
                locations: instructions.iter().map(locate).collect(),
            })
        })
    }
}

/// The recording of one launch.
struct Taping<'a> {
    recorder: &'a Recorder,
    launch: &'a dyn LaunchView,
    state: State,
    record: Launch,
    stint: Stint,
    /// The latest whose code is known to be in the record.
    routine: Option<u16>,
    /// By pc. An instruction mostly repeats its pattern, which spares a search.
    latest_patterns: Vec<u32>,
    /// Those of the latest instruction, if that was a shuffle, a vote or arithmetic on floats.
    operands: Vec<PerLane<u64>>,
    in_flight: InFlight,
}

impl Watch for Taping<'_> {
    fn needs(&self) -> Needs {
        Needs {
            instructions: true,
            results: true,
            one_core: true,
            sample: false,
        }
    }

    fn listeners(&mut self, _cores: usize) -> Vec<&mut dyn Listener> {
        vec![self]
    }

    fn finish(mut self: Box<Self>, _observed: &mut Observed) {
        self.end_stint(0);
        self.record.end = self.state.recording.timeline.len();
        self.state.recording.launches.push(self.record);
        *self.recorder.lock() = self.state;
    }
}

impl Listener for Taping<'_> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        if self.state.recording.is_cut {
            return;
        }
        self.in_flight.hear(at, event);
        match *event {
            Event::Instruction {
                instruction,
                enabled,
                registers,
            } if !enabled.is_empty() => {
                self.instruction(
                    &At {
                        lanes: enabled,
                        ..*at
                    },
                    instruction,
                    registers,
                );
            }
            Event::Result { values, .. } => self.result(at, values),
            Event::Access(ref access)
                if !matches!(access.route, Route::SystemCall | Route::Mbarrier) =>
            {
                self.access(at, access)
            }
            Event::Call(passage) | Event::Return(passage) => {
                let values = passage.values.iter().map(|it| (it.from, it.to, it.bytes));
                let (frame, values) = (passage.frame as u16, values.collect());
                self.push_rare(at, Rarity::Passage { frame, values });
            }
            Event::Collective {
                kind,
                masks,
                present,
            } => {
                let rarity = match kind {
                    Cooperation::Sync => return,
                    Cooperation::Shuffle { sources } => Rarity::Shuffle {
                        sources: *sources,
                        values: Box::default(),
                    },
                    Cooperation::Combination => Rarity::Combination {
                        members: masks.map(|mask| mask & present.0).into(),
                        values: Box::default(),
                    },
                };
                self.push_rare(at, rarity);
                // Asks `result` for the values, which come next.
                self.operands.push(PerLane::default());
            }
            _ => {}
        }
    }
}

fn float_of(bits: u64, ty: Type) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

impl Taping<'_> {
    fn end_stint(&mut self, next_block: u64) {
        let next = Stint::of((self.stint.block.0, next_block));
        let ended = std::mem::replace(&mut self.stint, next);
        if !ended.entries.is_empty() && !self.state.recording.is_cut {
            self.state.add(ended);
        }
    }

    /// Readies the stint for an entry at `at`.
    fn turn_to(&mut self, at: &At) {
        if at.block != self.stint.block.1 || self.stint.entries.len() >= ENTRIES_PER_STINT {
            self.end_stint(at.block);
        }
        let routine = at.routine.0 as u16;
        if self.routine.replace(routine) != Some(routine) {
            (self.record.routines.entry(routine))
                .or_insert_with(|| self.state.code(self.launch, at));
        }
        self.operands.clear();
    }

    fn push(&mut self, at: &At, act: Act) {
        self.stint.entries.push(Entry {
            pc: at.pc as u32,
            routine: at.routine.0 as u16,
            frame: at.frame as u16,
            warp: at.warp as u8,
            lanes: at.lanes,
            act,
        });
    }

    fn push_rare(&mut self, at: &At, rarity: Rarity) {
        self.turn_to(at);
        self.push(at, Act::Rarity(self.stint.rarities.len() as u32));
        self.stint.rarities.push(rarity);
    }

    fn instruction(&mut self, at: &At, instruction: &Instruction, registers: &dyn RegisterFile) {
        use Operation::{Add, Divide, Function, Multiply, Select};
        self.turn_to(at);
        let act = match instruction.class {
            Class::Compute(Select, _) => {
                let predicate = registers.read(instruction.reads[2]);
                Act::Select(at.lanes.filter(|lane| predicate[lane] & 1 != 0))
            }
            Class::Compute(Add | Multiply | Divide | Function, Type::F32 | Type::F64) => {
                (self.operands).extend(instruction.reads.iter().map(|&it| registers.read(it)));
                Act::Float(Mask::NONE)
            }
            Class::Matrix => Act::Matrix(instruction.reads_that_count(registers) as u32),
            // The others are recorded when they have been made.
            Class::Load | Class::Atomic | Class::Collective | Class::Call => return,
            _ if instruction.writes.is_empty() => return,
            _ => Act::Compute,
        };
        self.push(at, act);
    }

    fn result(&mut self, at: &At, results: &PerLane<u64>) {
        let Some(entry) = (self.stint.entries.last_mut()).filter(|_| !self.operands.is_empty())
        else {
            return;
        };
        let Class::Compute(_, ty) = self.launch.code_of(at.routine)[at.pc].class else {
            if let Some(Rarity::Shuffle { values, .. } | Rarity::Combination { values, .. }) =
                self.stint.rarities.last_mut()
            {
                **values = *results;
            }
            return self.operands.clear();
        };
        let non_finite = at
            .lanes
            .filter(|lane| !float_of(results[lane], ty).is_finite());
        entry.act = Act::Float(non_finite);
        let lanes = non_finite.filter(|lane| {
            let mut operands = self.operands.iter().map(|it| float_of(it[lane], ty));
            match float_of(results[lane], ty).is_nan() {
                true => !operands.any(f64::is_nan),
                false => operands.all(f64::is_finite),
            }
        });
        if !lanes.is_empty() {
            let (operands, results) = (std::mem::take(&mut self.operands), Box::new(*results));
            self.push_rare(&At { lanes, ..*at }, Rarity::Birth { operands, results });
        }
    }

    fn access(&mut self, at: &At, access: &Access<'_>) {
        self.turn_to(at);
        let base = access.addresses[at.lanes.first()];
        let mut pattern = [0; WARP_SIZE];
        for lane in at.lanes.lanes() {
            pattern[lane] = access.addresses[lane].wrapping_sub(base);
        }
        if self.latest_patterns.len() <= at.pc {
            self.latest_patterns.resize(at.pc + 1, u32::MAX);
        }
        let number = &mut self.latest_patterns[at.pc];
        if self.state.recording.patterns.get(*number as usize) != Some(&pattern) {
            *number = self.state.number_of(&pattern);
        }
        let record = log::Access {
            base,
            pattern: *number,
            words: self.stint.words.len() as u32,
            failed: access.failed,
            early: self.in_flight.early_lanes(at, access),
            bytes: access.bytes as u8,
            element_bytes: access
                .read
                .or(access.written)
                .map_or(1, |it| it.element_bytes as u8),
            intent: access.intent,
            space: access.space,
            route: access.route,
        };
        self.push(at, Act::Access(self.stint.accesses.len() as u32));
        self.stint.accesses.push(record);
        if matches!(access.space, Space::Local | Space::Param) {
            return;
        }
        for values in [access.read, access.written].into_iter().flatten() {
            if let ([words], 4) = (values.elements, values.element_bytes) {
                self.stint.words.extend(words.map(|word| word as u32));
                continue;
            }
            for value in (0..WARP_SIZE).map(|lane| values.of(lane)) {
                let words = (0..access.bytes.div_ceil(4)).map(|word| (value >> (32 * word)) as u32);
                self.stint.words.extend(words);
            }
        }
        self.meet_buffers(at.lanes, access.addresses);
    }

    fn meet_buffers(&mut self, mut lanes: Mask, addresses: &PerLane<u64>) {
        /// The heap can have a million blocks.
        const MOST_BUFFERS: usize = 256;
        while !lanes.is_empty() {
            let address = addresses[lanes.first()];
            let number = self.record.buffer_at(address).or_else(|| {
                let buffers = &mut self.record.buffers;
                buffers.push(
                    (buffers.len() < MOST_BUFFERS).then(|| self.launch.buffer_at(address))??,
                );
                Some(buffers.len() - 1)
            });
            let Some(number) = number else { return };
            let buffer = &self.record.buffers[number];
            lanes = lanes.filter(|lane| !buffer.contains(addresses[lane]));
        }
    }
}
