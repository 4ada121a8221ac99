//! Gathers a story's steps. All that happens at one line to one buffer is one step, so a story is as
//! long as the kernel's source, however long the kernel ran.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fnv::{FnvHashMap, FnvHashSet};
use sim_events::Buffer;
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
}

struct Step<'a> {
    key: Key<'a>,
    is_index: bool,
    /// The steps that it is a cause of.
    effects: u64,
    count: u64,
    /// The earliest.
    acts: VecDeque<Act<'a>>,
    indices: FnvHashSet<i64>,
    threads: FnvHashSet<ThreadId>,
    launches: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Steps<'a> {
    /// Step `n` has the bit `n + 1`.
    list: Vec<Step<'a>>,
    numbers: FnvHashMap<(*const Location, Role, Option<*const Buffer>, bool), usize>,
    indexing: u64,
    pub from_host: u64,
    pub unwritten: u64,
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
            let Some(number) = self.number(key, is_index) else {
                causes |= if is_index {
                    effects & self.indexing
                } else {
                    effects
                };
                continue;
            };
            let step = &mut self.list[number];
            step.effects |= effects;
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
            causes |= 2 << number;
        }
        Owners {
            as_data: causes,
            as_index: 0,
            is_non_finite: owners.is_non_finite,
        }
    }

    fn number(&mut self, key: Key<'a>, is_index: bool) -> Option<usize> {
        let quick = (
            &raw const *key.location,
            key.role,
            key.buffer.map(|it| &raw const *it),
            is_index,
        );
        if let Some(&number) = self.numbers.get(&quick) {
            return Some(number);
        }
        let label = |key: Key<'a>| key.buffer.map(|it| &it.label);
        let words = |key: Key<'a>| (key.role, key.kernel, key.location, label(key));
        let known = (self.list.iter())
            .position(|it| it.is_index == is_index && words(it.key) == words(key));
        let number = known.unwrap_or(self.list.len());
        if number + 1 == MOST_STEPS {
            return None;
        }
        if known.is_none() {
            self.indexing |= u64::from(is_index) << (number + 1);
            self.list.push(Step {
                key,
                is_index,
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
        let told = |(number, step): (usize, &Step<'_>)| {
            let mut indices = Vec::from_iter(step.indices.iter().copied());
            indices.sort_unstable();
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
                    .flat_map(Act::told)
                    .take(ACTS_KEPT)
                    .collect(),
                causes: causes_of(2 << number),
                from_host: self.from_host & 2 << number != 0,
                unwritten: self.unwritten & 2 << number != 0,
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

impl Act<'_> {
    /// One for each number that it moved.
    pub fn told(&self) -> Vec<story::Act> {
        let act = |element, show: &dyn Fn(u128) -> String| story::Act {
            thread: self.thread,
            element,
            value: show(self.value),
            before: self.before.map(show),
            source: self.source,
        };
        let Some(buffer) = self.buffer else {
            return vec![act(None, &|bits| {
                sim_events::show_number(bits, self.bytes, None)
            })];
        };
        let parts = buffer.parts(self.address, self.bytes);
        (parts.map(|part| {
            act(Some(buffer.name_of(&part)), &|bits| {
                part.show(self.address, self.bytes, bits)
            })
        }))
        .collect()
    }
}
