//! Numbers the instructions that access memory, and puts each in the memory model's terms.

use sim_events::{Access, At, Intent, LaunchView, Origin, Pc, RoutineId, Semantics};
use sim_memory_model::{Operation, Ordering, Scope, Strength};

use super::usage::{self, Usage};

#[derive(Clone, Copy)]
pub struct Site {
    pub origin: Origin,
    pub intent: Intent,
    pub bytes: u32,
    pub operation: Operation,
    pub strength: Strength,
    /// For a strong load that must be ordered all the same: the site of a weak read, made first.
    pub plain_twin: Option<u32>,
    /// In that twin, why it is there.
    pub doubt: Option<Doubt>,
    pub stored: Stored,
    pub place: (RoutineId, Pc),
    is_shared: bool,
}

/// The memory model lets strong accesses overlap in any order. These loads cannot mean that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// What is computed from its value is stored back, so that a write in between is lost.
    Update,
    /// It is a volatile read of shared memory that waits for nothing: the old way to count on a
    /// warp's lanes running in step.
    Lockstep,
    /// It is a volatile read of global memory that decides nothing. It races only with an earlier
    /// write that its block was handing over.
    Data,
}

/// What a store has written so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    Nothing,
    Always(u128),
    Various,
}

pub struct Sites<'a> {
    launch: &'a dyn LaunchView,
    list: Vec<Site>,
    /// By routine and instruction. One that is generic, or copies, may have several.
    numbers: Vec<Vec<Vec<u32>>>,
}

impl<'a> Sites<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            launch,
            list: Vec::new(),
            numbers: Vec::new(),
        }
    }

    #[inline]
    pub fn get(&self, number: u32) -> &Site {
        &self.list[number as usize]
    }

    #[cold]
    pub fn usage(&self, site: &Site) -> Usage {
        let (routine, pc) = site.place;
        usage::of_load(self.launch.code_of(routine), pc)
    }

    #[cold]
    pub fn stores_a_result(&self, site: &Site) -> bool {
        let (routine, pc) = site.place;
        usage::stores_a_result(self.launch.code_of(routine), pc)
    }

    /// The site of an access, which takes note of what is stored.
    #[inline]
    pub fn visit(&mut self, at: &At, access: &Access<'_>, is_shared: bool) -> (u32, &Site) {
        let known = self.numbers.get(at.routine.0).and_then(|it| it.get(at.pc));
        let known = known
            .map_or(&[][..], Vec::as_slice)
            .iter()
            .find(|&&number| {
                let site = self.get(number);
                site.intent == access.intent && site.is_shared == is_shared
            });
        let number = known
            .copied()
            .unwrap_or_else(|| self.add(at, access, is_shared));
        let site = &mut self.list[number as usize];
        if site.stored != Stored::Various
            && let Some(values) = access.written
        {
            for value in at.lanes.lanes().map(|lane| Stored::Always(values.of(lane))) {
                let is_same = site.stored == Stored::Nothing || site.stored == value;
                site.stored = if is_same { value } else { Stored::Various };
            }
        }
        (number, site)
    }

    #[inline]
    fn add(&mut self, at: &At, access: &Access<'_>, is_shared: bool) -> u32 {
        let code = self.launch.code_of(at.routine);
        let mut site = Site {
            origin: at.origin,
            intent: access.intent,
            bytes: access.bytes,
            operation: match access.intent {
                Intent::Read => Operation::Read,
                Intent::Write => Operation::Write,
                Intent::Update if !code[at.pc].writes.is_empty() => Operation::Update,
                Intent::Update => Operation::Reduce,
            },
            strength: match access.semantics {
                Semantics::Weak => Strength::Weak,
                strong => Strength::Strong(ordering_of(strong), scope_of(access.scope)),
            },
            plain_twin: None,
            doubt: None,
            stored: match access.intent {
                Intent::Write => Stored::Nothing,
                _ => Stored::Various,
            },
            place: (at.routine, at.pc),
            is_shared,
        };
        let is_read = access.intent == Intent::Read;
        if is_read && site.strength == Strength::Weak {
            // Compilers begin a compare-and-swap loop so. A stale value only costs another trip.
            if usage::has_compare_and_swap(code) && self.usage(&site).seeds_compare_and_swap {
                site.strength = Strength::Strong(Ordering::Relaxed, Scope::Device);
            }
        } else if is_read && let Some(doubt) = doubt(self.usage(&site), access.semantics, is_shared)
        {
            site.plain_twin = Some(self.push(Site {
                doubt: Some(doubt),
                ..site
            }));
        }

        let number = self.push(site);
        self.numbers
            .resize(self.numbers.len().max(at.routine.0 + 1), Vec::new());
        self.numbers[at.routine.0].resize(code.len(), Vec::new());
        self.numbers[at.routine.0][at.pc].push(number);
        number
    }

    #[inline]
    fn push(&mut self, site: Site) -> u32 {
        self.list.push(site);
        self.list.len() as u32 - 1
    }
}

#[inline]
fn doubt(usage: Usage, semantics: Semantics, is_shared: bool) -> Option<Doubt> {
    if usage.polls || usage.seeds_compare_and_swap {
        None
    } else if usage.is_stored_back {
        Some(Doubt::Update)
    } else if semantics != Semantics::Volatile {
        None
    } else if is_shared {
        (!usage.leads_to_fence).then_some(Doubt::Lockstep)
    } else {
        (!usage.decides).then_some(Doubt::Data)
    }
}

/// `fence.sc` counts as `fence.acq_rel`: which of two comes first is up to the schedule.
#[inline]
pub fn ordering_of(semantics: Semantics) -> Ordering {
    match semantics {
        Semantics::Weak | Semantics::Volatile | Semantics::Relaxed => Ordering::Relaxed,
        Semantics::Acquire => Ordering::Acquire,
        Semantics::Release => Ordering::Release,
        Semantics::AcquireRelease | Semantics::SequentiallyConsistent => Ordering::AcquireRelease,
    }
}

#[inline]
pub fn scope_of(scope: sim_events::Scope) -> Scope {
    match scope {
        sim_events::Scope::Thread | sim_events::Scope::Block => Scope::Block,
        sim_events::Scope::Device | sim_events::Scope::System => Scope::Device,
    }
}
