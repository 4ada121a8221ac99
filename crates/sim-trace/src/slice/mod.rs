//! Reads a recording backwards.

mod accesses;
mod matrices;
mod registers;
mod state;

use std::collections::BTreeMap;
use std::ops::Range;

use fnv::FnvHashMap;
use sim_events::{Buffer, HostWork, Intent, Route};
use sim_report::Site;
use sim_report::story::{Author, Role, Story};

use self::state::{Here, Slicer};
use crate::live::{self, Byte, Owners};
use crate::log::{Act, Focus, Moment, Recording, Stint};
use crate::steps::{self, ROOT, Steps};
use crate::target::{Found, Target};

pub struct Telling {
    pub story: Story,
    /// The blocks that it needed, and whose details were gone.
    pub missed: Focus,
}

impl Recording {
    /// Fails, in words, if there is no such element.
    pub fn tell(&self, target: &Target) -> Result<Telling, String> {
        if self.is_cut {
            return Err("the launches are too long to trace: try a smaller size".to_owned());
        }
        let found = self.find(target)?;
        let mut slicer = Slicer {
            recording: self,
            global: live::Memory::default(),
            steps: Steps::default(),
            missed: Focus::new(),
            last_writes: Vec::new(),
            births: Default::default(),
            sources: FnvHashMap::default(),
        };
        let question = Byte {
            owners: Owners {
                is_non_finite: true,
                ..ROOT
            },
            read_at: None,
        };
        slicer.global.add(found.addresses.clone(), question);
        slicer.rewind(&self.timeline[..found.end]);
        Ok(slicer.finish(found))
    }
}

impl<'a> Slicer<'a> {
    fn rewind(&mut self, timeline: &'a [Moment]) {
        let mut blocks = FnvHashMap::<_, live::Block>::default();
        for moment in timeline.iter().rev() {
            let stint = match moment {
                Moment::Host(work) => {
                    self.undo_host(*work);
                    continue;
                }
                Moment::Stint(stint) => stint,
            };
            let mut block = blocks.remove(&stint.block).unwrap_or_default();
            self.undo_stint(stint, &mut block);
            if !block.is_idle() {
                blocks.insert(stint.block, block);
            }
        }
        for (id, mut block) in blocks {
            if !self.missed.contains(&id) {
                (block.shared).take(0..u64::MAX, |_, byte| {
                    self.steps.unwritten |= byte.owners.as_data
                });
            }
        }
        // Managed memory and a module's variables have their values from no copy.
        self.reach_host(0..u64::MAX, |buffer| buffer.is_some_and(|it| it.is_preset));
    }

    fn undo_stint(&mut self, stint: &'a Stint, block: &mut live::Block) {
        if !stint.is_detailed && !block.is_idle() {
            self.missed.insert(stint.block);
            *block = live::Block::default();
        }
        let launch = &self.recording.launches[stint.block.0];
        for entry in stint.entries.iter().rev() {
            let access = match entry.act {
                Act::Access(index) => Some(&stint.accesses[index as usize]),
                _ => None,
            };
            let writes = access.is_some_and(|it| it.intent != Intent::Read);
            let passes = matches!(entry.act, Act::Rarity(_))
                || access.is_some_and(|it| matches!(it.route, Route::AsyncCopy | Route::Bulk));
            if !writes && !passes && block.registers.is_empty() {
                continue;
            }
            let code = &launch.routines[&entry.routine];
            let here = &Here {
                launch,
                stint,
                entry,
                instruction: &code.instructions[entry.pc as usize],
                location: &code.locations[entry.pc as usize],
            };
            match access {
                Some(access) => self.undo_access(here, access, block),
                None => self.undo_in_registers(here, block),
            }
        }
    }

    fn undo_host(&mut self, work: HostWork) {
        match work {
            HostWork::Write { to, bytes } => self.reach_host(to..to + bytes, |_| true),
            HostWork::Forget { at, bytes } => self.reach_host(at..at + bytes, |_| false),
            HostWork::Copy { to, from, bytes } => {
                let mut moved = Vec::new();
                (self.global).take(to..to + bytes, |at, byte| {
                    moved.push((at - to + from, byte))
                });
                for (at, byte) in moved {
                    self.global.add(at..at + 1, byte);
                }
            }
            HostWork::Download { .. } => {}
        }
    }

    /// No kernel wrote these bytes. The host did if `is_set`, and otherwise nobody.
    fn reach_host(&mut self, range: Range<u64>, is_set: impl Fn(Option<&Buffer>) -> bool) {
        let (recording, steps) = (self.recording, &mut self.steps);
        self.global.take(range, |_, Byte { owners, read_at }| {
            let read = read_at.and_then(|(launch, address)| {
                let launch = &recording.launches[launch as usize];
                Some((&launch.buffers[launch.buffer_at(address)?], address))
            });
            match is_set(read.map(|it| it.0)) {
                true => steps.from_host |= owners.as_data,
                false => steps.unwritten |= owners.as_data,
            }
            if let Some((buffer, address)) = read {
                steps.add_input(buffer, address, 1, owners);
            }
        });
    }

    fn finish(self, found: Found<'_>) -> Telling {
        let buffer = found.buffer;
        let is_from_host = self.steps.from_host & ROOT.as_data != 0 || buffer.is_preset;
        let (causes, steps, inputs) = self.steps.finish();
        let element = buffer.name_of_range(found.addresses);
        // Steps are numbered as they were met, so the first is the last write.
        let author = match (steps.first(), self.last_writes.first()) {
            (Some(step), Some(act)) => Author::Kernel {
                site: Site {
                    location: step.location.clone(),
                    thread: act.thread,
                    action: if step.role == Role::Atomic {
                        "updates"
                    } else {
                        "writes"
                    }
                    .to_owned(),
                },
                value: value_of(&self.last_writes),
            },
            _ if !self.missed.is_empty() => Author::Unknown,
            _ if is_from_host => Author::Host,
            _ => Author::Nobody,
        };
        let story = Story {
            element,
            note: found.note,
            author,
            causes,
            steps,
            inputs,
            births: self.births.into_iter().flatten().collect(),
            is_cut: !self.missed.is_empty(),
        };
        Telling {
            story,
            missed: self.missed,
        }
    }
}

/// What an element ended as, from the writes to it. A struct has a number for each field.
fn value_of(last_writes: &[steps::Act<'_>]) -> String {
    let mut by_address = BTreeMap::new();
    for act in last_writes {
        by_address.entry(act.address).or_insert(act);
    }
    let mut acts = Vec::from_iter(by_address.into_values().copied());
    acts.dedup_by(|next, kept| kept.join(next));
    let numbers = acts
        .iter()
        .flat_map(|act| act.told("u32"))
        .map(|act| act.value);
    match &Vec::from_iter(numbers)[..] {
        [number] => number.clone(),
        numbers => format!("{{{}}}", numbers.join(", ")),
    }
}
