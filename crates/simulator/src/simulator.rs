//! A simulated card, with its memory and its observers.

use std::sync::Arc;

use sim_events::{HostWork, Listener, Observer};

use crate::card::Card;
use crate::execute::{self, Extent, Rehearsal, Rehearsed};
use crate::gauge::Gauge;
use crate::launch::{Launch, Refusal, Report, Settings};
use crate::memory::Memory;
use crate::schedules;
use crate::snapshot::Snapshot;

pub struct Simulator {
    card: Card,
    settings: Settings,
    memory: Arc<Memory>,
    observers: Vec<Box<dyn Observer>>,
    gauge: Arc<Gauge>,
}

impl Simulator {
    pub fn new(card: Card, settings: Settings, observers: Vec<Box<dyn Observer>>) -> Self {
        let mut simulator = Self {
            card,
            settings,
            memory: Arc::default(),
            observers: Vec::new(),
            gauge: Arc::default(),
        };
        simulator.set_observers(observers);
        simulator
    }

    pub fn card(&self) -> &Card {
        &self.card
    }

    pub fn gauge(&self) -> &Arc<Gauge> {
        &self.gauge
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }

    /// Replaces the observers of later launches. Memory that is allocated already goes on tracking
    /// its writes, or not, as it did.
    pub fn set_observers(&mut self, observers: Vec<Box<dyn Observer>>) {
        self.memory
            .track_writes(observers.iter().any(|observer| observer.tracks_writes()));
        self.observers = observers;
    }

    /// Tells the observers what the host has done to global memory.
    pub fn note(&mut self, work: HostWork) {
        self.observers.iter_mut().for_each(|it| it.note(work));
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Changes the card, before anything is loaded.
    pub fn set_card(&mut self, card: Card) {
        self.card = card;
    }

    /// Runs a sample of a valid launch's blocks for `listener` alone, and then puts memory back unless
    /// it is kept. `None` if the kernel faulted, or uses the heap, which cannot be put back.
    pub fn rehearse(
        &self,
        launch: &Launch<'_>,
        listener: &mut dyn Listener,
        rehearsal: Rehearsal,
    ) -> Option<Rehearsed> {
        if launch.kernel.uses_heap {
            return None;
        }
        let before = (rehearsal != Rehearsal::Kept).then(|| Snapshot::of(self.memory.live()));
        let rehearsed = execute::rehearse(launch, &self.card, self.settings, listener, rehearsal);
        before.iter().for_each(Snapshot::restore);
        rehearsed.map(|it| Rehearsed { before, ..it })
    }

    /// For a launch that was rehearsed, and has now run. If one block was far longer than most,
    /// runs it again for `listener`, and gives how many times as long the rehearsal's blocks were as
    /// the launch's, on average. Memory is left as the launch left it.
    pub fn replay_longest(
        &self,
        launch: &Launch<'_>,
        rehearsed: &Rehearsed,
        report: &Report,
        listener: &mut dyn Listener,
    ) -> Option<f64> {
        let lengths = if launch.kernel.blocks_may_wait() {
            // Only on one core is their waiting the same every time. And some are long only here:
            // the first block drains a queue of work alone, and any spins at the grid's barrier.
            let is_telling = rehearsed.extent == Extent::Whole
                && rehearsed.lengths.longest.start != 0
                && launch.grid_workspace.is_none();
            is_telling.then_some(&rehearsed.lengths)?
        } else {
            &report.lengths
        };
        if report.fault.is_some() || !lengths.is_uneven() {
            return None;
        }
        let before = rehearsed.before.as_ref()?;
        let (after, blocks) = (before.again(), lengths.longest.clone());
        before.restore();
        execute::replay(launch, &self.card, self.settings, listener, blocks);
        after.restore();
        Some(rehearsed.heard_lengths.mean() / lengths.mean())
    }

    /// Runs the whole grid before it returns.
    pub fn launch(&mut self, launch: &Launch<'_>) -> Result<Report, Refusal> {
        launch.check(&self.card)?;
        self.gauge.expect(launch.shape.blocks());
        let disorder = schedules::compare(launch, &self.card, self.settings, &self.gauge);
        let mut watches: Vec<_> = (self.observers.iter_mut())
            .map(|observer| observer.watch(launch))
            .collect();
        let mut report = execute::run(launch, &self.card, self.settings, &self.gauge, &mut watches);
        self.gauge.end_launch();
        for watch in watches {
            watch.finish(&mut report.observed);
        }
        report.observed.findings.extend(disorder);
        Ok(report)
    }
}
