//! Finds races, divergent barriers and reads of uninitialised memory, from a launch's events.
//!
//! Every function that runs for each event is `#[inline]` or generic. That has it compiled inside
//! the `simulator` package, which is the only one that a student's project is sure to optimise.

mod buffers;
mod divergence;
mod findings;
mod footprint;
mod initialisation;
mod per_block;
mod race;

use sim_events::{
    Access, At, Event, LaunchView, Listener, Needs, Observed, Observer, Space, Watch,
};

use self::buffers::Buffers;
use self::divergence::Divergence;
use self::findings::Findings;
use self::footprint::Footprints;
use self::initialisation::Initialisation;
use self::race::Races;

pub struct Checker {
    /// Whether a [sample](Needs::sample) of a large launch will do.
    pub samples: bool,
}

impl Observer for Checker {
    #[inline]
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        Box::new(Check {
            samples: self.samples,
            buffers: Buffers::new(launch),
            findings: Findings::new(launch),
            races: Races::new(launch),
            initialisation: Initialisation::default(),
            divergence: Divergence::new(launch),
            footprints: Footprints::default(),
        })
    }

    #[inline]
    fn tracks_writes(&self) -> bool {
        true
    }
}

/// The check of one launch.
struct Check<'a> {
    samples: bool,
    buffers: Buffers<'a>,
    findings: Findings<'a>,
    races: Races<'a>,
    initialisation: Initialisation,
    divergence: Divergence<'a>,
    footprints: Footprints,
}

impl Watch for Check<'_> {
    #[inline]
    fn needs(&self) -> Needs {
        Needs {
            one_core: true,
            sample: self.samples,
            ..Needs::default()
        }
    }

    #[inline]
    fn listeners(&mut self, _cores: usize) -> Vec<&mut dyn Listener> {
        vec![self]
    }

    #[inline]
    fn finish(mut self: Box<Self>, observed: &mut Observed) {
        self.races.finish(&mut self.findings);
        let footprints = self.footprints.finish(&self.buffers, &self.findings);
        observed.footprints.extend(footprints);
        observed.findings.extend(self.findings.finish());
    }
}

impl Listener for Check<'_> {
    #[inline]
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        match event {
            Event::Instruction { .. } | Event::Branch { .. } | Event::Result { .. } => return,
            // The other spaces are private or read-only.
            Event::Access(access) if matches!(access.space, Space::Global | Space::Shared) => {
                self.access(at, access)
            }
            Event::BlockEnd => {
                self.races.observe(at, event, &mut self.findings);
                self.initialisation.end_block(at.block);
            }
            _ => self.races.observe(at, event, &mut self.findings),
        }
        self.divergence.observe(at, event, &mut self.findings);
    }

    #[inline]
    fn overhear(&mut self, at: &At, event: &Event<'_>) {
        let Event::Access(access) = event else {
            return self.races.observe(at, event, &mut self.findings);
        };
        let mut remaining = at.lanes;
        while !remaining.is_empty()
            && let Some(touched) = self.buffers.holding(access.addresses[remaining.first()])
        {
            let lanes = touched.lanes_inside(remaining, access.addresses);
            remaining -= lanes;
            (self.races).access(&At { lanes, ..*at }, access, touched, &mut self.findings);
        }
    }
}

impl Check<'_> {
    /// Hands each buffer's part of an access to the checkers.
    #[inline]
    fn access(&mut self, at: &At, access: &Access<'_>) {
        let mut remaining = at.lanes;
        while !remaining.is_empty()
            && let Some(touched) = self.buffers.holding(access.addresses[remaining.first()])
        {
            let at = &At {
                lanes: touched.lanes_inside(remaining, access.addresses),
                ..*at
            };
            remaining -= at.lanes;
            self.initialisation
                .access(at, access, touched, &mut self.findings);
            self.races.access(at, access, touched, &mut self.findings);
            self.footprints.access(at, access, &touched.buffer);
        }
    }
}
