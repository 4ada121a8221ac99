//! Gathers a story's steps. All that happens at one line to one buffer is one step, so a story is as
//! long as the kernel's source, however long the kernel ran.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fnv::{FnvHashMap, FnvHashSet};
use sim_events::{Buffer, Part, show_number};
use sim_report::story::{self, Inputs, Role};
use sim_report::{Location, ThreadId};

use crate::live::Owners;

/// There is a bit for each, and the first is the question's own.
const MOST_STEPS: usize = 64;
const ACTS_KEPT: usize = 32;

/// The question.
pub const ROOT: Owners = Owners {
    as_data: 1,
    as_index: 0,
    is_non_finite: false,
};

/// What tells one step from another.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub role: Role,
    pub kernel: &'a str,
    pub location: &'a Location,
    pub buffer: Option<&'a Buffer>,
}

/// One thread's part in a step.
#[derive(Clone, Copy)]
pub struct Act<'a> {
    pub launch: usize,
    pub thread: ThreadId,
    pub buffer: Option<&'a Buffer>,
    pub address: u64,
    pub bytes: u32,
    pub value: u128,
    /// What an atomic found.
    pub before: Option<u128>,
    /// The thread that a shuffle read.
    pub source: Option<ThreadId>,
    /// How a vote's result is written.
    pub notation: Option<fn(u32) -> String>,
}

struct Step<'a> {
    key: Key<'a>,
    is_index: bool,
    /// It wrote the element itself. The same line's earlier writes are another step.
    is_last: bool,
    /// The steps that it is a cause of.
    effects: u64,
    count: u64,
    /// The earliest.
    acts: VecDeque<Act<'a>>,
    indices: FnvHashSet<i64>,
    threads: FnvHashSet<ThreadId>,
    launches: BTreeSet<usize>,
}

/// Acts that agree in all this belong to one step.
type Likeness = (*const Location, Role, Option<*const Buffer>, [bool; 2]);

#[derive(Default)]
pub struct Steps<'a> {
    /// Step `n` has the bit `n + 1`.
    list: Vec<Step<'a>>,
    numbers: FnvHashMap<Likeness, usize>,
    indexing: u64,
    pub from_host: u64,
    pub unwritten: u64,
    pub unlanded: u64,
    inputs: BTreeMap<&'a str, BTreeSet<i64>>,
}

impl<'a> Steps<'a> {
    /// Notes an act that `owners` depend on, and gives the owners of what it depends on in turn.
    pub fn add(&mut self, key: Key<'a>, act: Act<'a>, owners: Owners) -> Owners {
        let as_index = owners.as_index | owners.as_data & self.indexing;
        let mut causes = 0;
        for (effects, is_index) in [(owners.as_data & !self.indexing, false), (as_index, true)] {
            if effects == 0 {
                continue;
            }
            // With no bit left, its causes are put down to its effects.
            let Some(number) = self.number(key, is_index, effects & ROOT.as_data != 0) else {
                causes |= if is_index {
                    effects & self.indexing
                } else {
                    effects
                };
                continue;
            };
            let step = &mut self.list[number];
            step.effects |= effects;
            causes |= 2 << number;
            if step.acts.front_mut().is_some_and(|later| later.join(&act)) {
                continue;
            }
            step.acts.truncate(ACTS_KEPT - 1);
            step.acts.push_front(act);
            step.threads.insert(act.thread);
            step.launches.insert(act.launch);
            match act.buffer {
                None => step.count += 1,
                Some(buffer) => {
                    for part in buffer.parts(act.address, act.bytes) {
                        step.count += 1;
                        step.indices.insert(part.index);
                    }
                }
            }
        }
        Owners {
            as_data: causes,
            as_index: 0,
            is_non_finite: owners.is_non_finite,
        }
    }

    fn number(&mut self, key: Key<'a>, is_index: bool, is_last: bool) -> Option<usize> {
        let quick = (
            &raw const *key.location,
            key.role,
            key.buffer.map(|it| &raw const *it),
            [is_index, is_last],
        );
        if let Some(&number) = self.numbers.get(&quick) {
            return Some(number);
        }
        let label = |key: Key<'a>| key.buffer.map(|it| &it.label);
        let words = |key: Key<'a>| (key.role, key.kernel, key.location, label(key));
        let known = (self.list.iter()).position(|it| {
            (it.is_index, it.is_last) == (is_index, is_last) && words(it.key) == words(key)
        });
        let number = known.unwrap_or(self.list.len());
        if number + 1 == MOST_STEPS {
            return None;
        }
        if known.is_none() {
            self.indexing |= u64::from(is_index) << (number + 1);
            self.list.push(Step {
                key,
                is_index,
                is_last,
                effects: 0,
                count: 0,
                acts: VecDeque::new(),
                indices: FnvHashSet::default(),
                threads: FnvHashSet::default(),
                launches: BTreeSet::new(),
            });
        }
        self.numbers.insert(quick, number);
        Some(number)
    }

    /// A byte that `owners` read came from no kernel.
    pub fn add_input(&mut self, buffer: &'a Buffer, address: u64, bytes: u32, owners: Owners) {
        if owners.as_data & !self.indexing != 0 {
            let indices = buffer.parts(address, bytes).map(|part| part.index);
            self.inputs
                .entry(&buffer.label)
                .or_default()
                .extend(indices);
        }
    }

    /// The direct causes of the question, the steps, and the inputs.
    pub fn finish(self) -> (Vec<usize>, Vec<story::Step>, Vec<Inputs>) {
        // They were met last first.
        let causes_of = |bit: u64| -> Vec<usize> {
            let numbers = (0..self.list.len()).rev();
            numbers
                .filter(|&it| self.list[it].effects & bit != 0)
                .collect()
        };
        let mut types = self.list.iter().filter_map(|step| step.acts[0].number());
        let has_floats = types.clone().next().is_none() || types.any(|it| it.starts_with('f'));
        let told = |(number, step): (usize, &Step<'_>)| {
            let mut indices = Vec::from_iter(step.indices.iter().copied());
            indices.sort_unstable();
            let guess = step.guess_type(has_floats);
            let label = step.key.buffer.map(|it| it.label.as_str());
            story::Step {
                role: step.key.role,
                is_index: step.is_index,
                kernel: step.key.kernel.to_owned(),
                location: step.key.location.clone(),
                elements: label.map(|label| story::summary(label, &indices)),
                count: step.count,
                threads: step.threads.len() as u64,
                launches: step.launches.len() as u64,
                acts: step
                    .acts
                    .iter()
                    .flat_map(|act| act.told(guess))
                    .take(ACTS_KEPT)
                    .collect(),
                causes: causes_of(2 << number),
                from_host: self.from_host & 2 << number != 0,
                unwritten: self.unwritten & 2 << number != 0,
                unlanded: self.unlanded & 2 << number != 0,
            }
        };
        let inputs = self.inputs.iter().map(|(buffer, indices)| Inputs {
            buffer: (*buffer).to_owned(),
            indices: indices.iter().copied().collect(),
        });
        let steps = self.list.iter().enumerate().map(told).collect();
        (causes_of(ROOT.as_data), steps, inputs.collect())
    }
}

impl Step<'_> {
    /// For numbers whose type is not recorded, as a shuffle's is not: floats, if the story `has_floats`
    /// and all of these would be of an everyday size.
    fn guess_type(&self, has_floats: bool) -> &'static str {
        let (float, integer) = if self.acts[0].bytes == 8 {
            ("f64", "i64")
        } else {
            ("f32", "u32")
        };
        let is_everyday = |act: &Act<'_>| {
            let value: f64 = match act.bytes {
                4 => f32::from_bits(act.value as u32).into(),
                8 => f64::from_bits(act.value as u64),
                _ => return false,
            };
            value == 0.0 || !value.is_finite() || (1e-30..1e30).contains(&value.abs())
        };
        match has_floats && !self.is_index && self.acts.iter().all(is_everyday) {
            true => float,
            false => integer,
        }
    }
}

impl Act<'_> {
    fn number(&self) -> Option<&'static str> {
        self.buffer?.parts(self.address, self.bytes).next()?.number
    }

    /// Takes in `other` if that is the neighbouring piece of the same number. An `i128` moves in
    /// two halves, and a struct may be copied in pieces smaller than its fields.
    pub fn join(&mut self, other: &Self) -> bool {
        let (low, high) = match self.address < other.address {
            true => (*self, *other),
            false => (*other, *self),
        };
        let (end, bytes) = (low.address + u64::from(low.bytes), low.bytes + high.bytes);
        let is_one_number = || {
            let mut parts = low
                .buffer
                .into_iter()
                .flat_map(|it| it.parts(low.address, bytes));
            parts.next().is_some_and(|it| it.number.is_some()) && parts.next().is_none()
        };
        let fits = end == high.address
            && (low.launch, low.thread) == (high.launch, high.thread)
            && low.before.or(high.before).is_none()
            && is_one_number();
        if fits {
            let shift = 8 * low.bytes;
            let value = low.value & ((1 << shift) - 1) | high.value << shift;
            *self = Self {
                bytes,
                value,
                ..low
            };
        }
        fits
    }

    /// One for each number that it moved. Those of no known type are shown as `guess`.
    pub fn told(&self, guess: &'static str) -> Vec<story::Act> {
        let act = |element, show: &dyn Fn(u128) -> String| story::Act {
            thread: self.thread,
            element,
            value: show(self.value),
            before: self.before.map(show),
            source: self.source,
        };
        if let Some(notation) = self.notation {
            return vec![act(None, &|bits| notation(bits as u32))];
        }
        let Some(buffer) = self.buffer else {
            return vec![act(None, &|bits| show_number(bits, self.bytes, guess))];
        };
        let told = |part: Part| {
            let show = |bits| part.show(self.address, self.bytes, bits, guess);
            act(Some(buffer.name_of(&part)), &show)
        };
        buffer.parts(self.address, self.bytes).map(told).collect()
    }
}
