//! Estimates each launch's time on a chosen card.

use ptx_assembler::Record;
use sim_estimate::{Residence, Stopwatch};
use sim_report::LaunchReport;
use sim_report::estimate::{Resources, Specification};
use simulator::{Extent, Launch, Rehearsal, Rehearsed, Report, Simulator};

use crate::cards;

/// The card that launches are estimated for.
#[derive(Debug, Clone, PartialEq)]
pub struct Estimator {
    pub card: Specification,
    /// Registers that are known already.
    pub record: Record<'static>,
    /// If not, the sample of blocks is small, and NVIDIA's assembler is not fetched.
    pub is_asked_for: bool,
    /// The assembler is not used even if it is at hand, so estimates are the same on every machine.
    pub guesses_registers: bool,
    /// Whether the simulator takes the card's multiprocessors and limits. If not, the program
    /// cannot tell that it is being estimated.
    pub is_presented: bool,
    /// Each launch is also estimated with a grid and buffers so many times as large.
    pub growth: Option<u32>,
}

/// Whether an estimate may stand in for its launch, which then computes nothing. One whose blocks
/// wait for each other always runs whole, and so does one whose sample is all of its blocks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sampling {
    #[default]
    Never,
    /// If the launch would keep the simulator for seconds.
    IfLong,
    /// Nothing else observes the launch.
    Always,
}

/// An estimate whose sample has run.
pub(crate) struct Draft<'a> {
    launch: &'a Launch<'a>,
    stopwatch: Stopwatch<'a>,
    rehearsed: Rehearsed,
    growth: Option<u32>,
    is_only_estimated: bool,
    /// The rehearsal has not taken the launch's place.
    pub must_run: bool,
}

impl Estimator {
    /// `None` if the launch cannot be estimated, and so has still to run.
    pub(crate) fn draft<'a>(
        &'a self,
        simulator: &Simulator,
        launch: &'a Launch<'a>,
        resources: Resources,
        sampling: Sampling,
    ) -> Option<Draft<'a>> {
        let shared_bytes = launch.kernel.static_shared_bytes + launch.shape.dynamic_shared_bytes;
        let blocks = cards::simulated(&self.card).resident_blocks(
            launch.shape.threads(),
            shared_bytes.into(),
            resources.registers,
        );
        let residence = Residence {
            resources,
            blocks: blocks.max(1),
            shared_bytes,
        };
        let mut stopwatch = Stopwatch::new(launch, &self.card, residence);
        let rehearsal = match sampling {
            Sampling::Always => Rehearsal::Kept,
            _ if self.is_asked_for => Rehearsal::Undone,
            _ => Rehearsal::Brief,
        };
        let rehearsed = simulator.rehearse(launch, &mut stopwatch, rehearsal)?;
        let is_only_estimated = match (sampling, rehearsed.extent) {
            (Sampling::IfLong, Extent::Sample { is_long }) => is_long,
            (Sampling::Always, Extent::Sample { .. }) => true,
            _ => false,
        };
        Some(Draft {
            launch,
            stopwatch,
            rehearsed,
            growth: self.growth,
            is_only_estimated,
            must_run: rehearsal != Rehearsal::Kept && !is_only_estimated,
        })
    }
}

impl Draft<'_> {
    /// Gives a report with only the estimates. `run` is the launch's own, or empty if it has not run.
    pub fn finish(mut self, simulator: &Simulator, run: &Report) -> LaunchReport {
        let mut longest = self.stopwatch.fresh();
        let bias = simulator.replay_longest(self.launch, &self.rehearsed, run, &mut longest);
        if let Some(bias) = bias {
            self.stopwatch.add_longest(longest, bias);
        }
        let (mut estimate, grown_estimate) = self.stopwatch.finish(self.growth).unzip();
        if let Some(estimate) = &mut estimate {
            estimate.has_unrun_blocks = self.is_only_estimated;
        }
        LaunchReport {
            estimate,
            grown_estimate: grown_estimate.flatten(),
            is_only_estimated: self.is_only_estimated,
            ..LaunchReport::default()
        }
    }
}
