//! What the simulator watches launches for.

use sim_report::Kind;
use sim_stepper::{Tracer, Tracing};
use sim_trace::{Focus, Recorder};
use simulator::{Observer, observers};

use crate::estimation::Sampling;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Check {
    #[default]
    Off,
    /// A launch that would take over a second or so has a fixed sample of its blocks checked.
    Sampled,
    Full,
}

/// The default watches for nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Observation {
    pub check: Check,
    pub profile: bool,
    /// Each launch is also tried in this many other orders.
    pub schedules: u32,
    /// Has the launch itself take one of those orders.
    pub seed: Option<u64>,
    /// The kinds of finding that are only warnings.
    pub allowed: Vec<Kind>,
    /// Records launches and copies, so that [a story can be told](crate::Reports::take_recording).
    pub recording: Option<Focus>,
    /// Adds a trace to each kernel's report.
    pub tracing: Option<Tracing>,
    /// Estimates each launch's time, if a card has been chosen.
    pub estimate: Option<Sampling>,
}

impl Observation {
    pub const MOST_SCHEDULES: u32 = 10_000;

    pub fn checks(&self) -> bool {
        self.check != Check::Off
    }

    /// Whether a launch with no fault has anything to report.
    pub(crate) fn makes_reports(&self) -> bool {
        self.checks()
            || self.profile
            || self.schedules > 0
            || self.tracing.is_some()
            || self.estimate.is_some()
    }

    pub(crate) fn allows(&self, kind: Kind) -> bool {
        kind == Kind::FloatOrder || self.allowed.contains(&kind)
    }

    pub(crate) fn apply(&self, simulator: &mut simulator::Simulator) -> (Recorder, Tracer) {
        let checker: Option<Box<dyn Observer>> = match self.check {
            Check::Off => None,
            Check::Sampled => Some(observers::sampling_checker()),
            Check::Full => Some(observers::checker()),
        };
        let profiler = self.profile.then(observers::profiler);
        let recorder = self.recording.clone().map(Recorder::new);
        let boxed = recorder.clone().map(|it| Box::new(it) as Box<dyn Observer>);
        let tracer = self.tracing.as_ref().map(Tracer::new);
        // It comes after the checker, whose races it reads.
        let tracing = tracer.clone().map(|it| Box::new(it) as Box<dyn Observer>);
        let observers = [profiler, checker, boxed, tracing];
        simulator.set_observers(observers.into_iter().flatten().collect());
        let settings = simulator.settings_mut();
        (settings.schedules, settings.seed) = (self.schedules, self.seed);
        (recorder.unwrap_or_default(), tracer.unwrap_or_default())
    }
}

/// Reads the name of a kind of finding that can be made a warning.
pub fn allowable(name: &str) -> Result<Kind, String> {
    let name = name.trim().to_lowercase().replace('_', "-");
    match name.replace("ised", "ized").parse::<Kind>() {
        Ok(kind) if kind.ends_the_launch() => Err(format!(
            "`{kind}` ends the launch, as it would on a GPU, so it cannot be allowed"
        )),
        Ok(kind) => Ok(kind),
        Err(error) => Err(error.to_string().replace("variant", "kind of finding")),
    }
}
