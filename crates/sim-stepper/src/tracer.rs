//! The observer: which launches are traced, and how much of them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sim_events::{At, Event, LaunchView, Listener, Needs, Observed, Observer, Watch};
use sim_report::trace::Trace;
use sim_report::{Finding, Site};

use crate::steps::Steps;

/// The numbers in all of a page's traces. Each trace may take a quarter of what is left.
const MOST_NUMBERS: usize = 9_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tracing {
    /// This block, in each kernel's first launch that has it.
    Block([u32; 3]),
    /// The one or two blocks of a race, in the first launch of each kernel where they race. The
    /// checker must be watching too.
    Race(Vec<[u32; 3]>),
}

/// Clones share their traces. The default is attached to nothing.
#[derive(Clone, Default)]
pub struct Tracer {
    blocks: Vec<[u32; 3]>,
    needs_race: bool,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    traces: Vec<(String, Trace)>,
    numbers: usize,
}

impl Tracer {
    pub fn new(tracing: &Tracing) -> Self {
        Self {
            blocks: match tracing {
                Tracing::Block(block) => vec![*block],
                Tracing::Race(blocks) => blocks.clone(),
            },
            needs_race: matches!(tracing, Tracing::Race(_)),
            state: Arc::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each kernel's name and trace. Their next launches are traced afresh.
    pub fn take(&self) -> Vec<(String, Trace)> {
        std::mem::take(&mut self.lock().traces)
    }
}

impl Observer for Tracer {
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        let (kernel, grid) = (launch.kernel_name(), launch.shape().grid);
        let state = self.lock();
        let is_done =
            (state.traces.iter()).any(|(name, trace)| *name == kernel && !trace.blocks.is_empty());
        let has_blocks = (self.blocks.iter()).all(|it| (0..3).all(|axis| it[axis] < grid[axis]));
        let room = MOST_NUMBERS.saturating_sub(state.numbers) / 4;
        Box::new(Watching {
            steps: (has_blocks && !is_done).then(|| Steps::new(launch, &self.blocks, room)),
            tracer: self,
            launch,
        })
    }
}

struct Watching<'a> {
    tracer: &'a Tracer,
    launch: &'a dyn LaunchView,
    steps: Option<Steps<'a>>,
}

impl Watch for Watching<'_> {
    fn needs(&self) -> Needs {
        Needs {
            instructions: self.steps.is_some(),
            one_core: true,
            ..Needs::default()
        }
    }

    fn listeners(&mut self, _cores: usize) -> Vec<&mut dyn Listener> {
        vec![self]
    }

    fn finish(self: Box<Self>, observed: &mut Observed) {
        let (kernel, shape) = (self.launch.kernel_name(), self.launch.shape());
        let (mut trace, numbers) = self.steps.map(Steps::finish).unwrap_or_default();
        (trace.grid, trace.block) = (shape.grid, shape.block);
        let is_traced = |site: &Site| trace.blocks.contains(&site.thread.block);
        let is_shown = |race: &&Finding| {
            race.kind.is_race() && is_traced(&race.site) && race.earlier.iter().any(is_traced)
        };
        trace.races = observed.findings.iter().filter(is_shown).cloned().collect();
        if self.tracer.needs_race && trace.races.is_empty() {
            return;
        }
        let mut state = self.tracer.lock();
        state.numbers += numbers;
        match state.traces.iter_mut().find(|(name, _)| *name == kernel) {
            Some((_, known)) if !trace.blocks.is_empty() => *known = trace,
            Some(_) => {}
            None => state.traces.push((kernel, trace)),
        }
    }
}

impl Listener for Watching<'_> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        if let Some(steps) = &mut self.steps {
            steps.hear(at, event);
        }
    }
}
