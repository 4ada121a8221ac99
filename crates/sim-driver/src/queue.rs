//! When work runs.
//!
//! While the host can reach some of the device's memory, work runs as late as it may: when the host
//! waits for it, or for something that comes after it. So a result that is read too early is not
//! there yet, and an input that is changed too early is used as changed. With no such memory the
//! host cannot tell, and work runs at once.

use std::sync::Arc;
use std::time::Instant;

use cuda_api::Handle;
use sim_report::LaunchReport;
use simulator::{Intent, Region};

use crate::clashes::{Use, User};
use crate::error::Result;
use crate::state::{Driver, Health, Queued};
use crate::stream_order::{Clock, Position, Route};
use crate::work::Work;

/// Past this many waiting pieces of work, the oldest run.
const MOST_WAITING: usize = 1024;

impl Driver {
    /// Gives work to a stream, or to the graph that the stream is being captured into.
    pub fn submit(&mut self, route: Route, work: Work) -> Result {
        let work = Arc::new(work);
        if let Some(capture) = self.captures.of_stream(route.stream) {
            return capture.add(route.stream, work);
        }
        let position = self.order.append(route);
        let end = position.clock.clone();
        self.enqueue(vec![Queued::new(route, position, work)], &end)
    }

    /// `end` knows all of `work`, which is in an order that it can run in.
    pub fn enqueue(&mut self, work: Vec<Queued>, end: &Clock) -> Result {
        let is_urgent = work.iter().any(|queued| queued.work.is_urgent());
        self.backlog.extend(work);
        if self.host_visible.is_empty() {
            return self.run_backlog();
        }
        if is_urgent {
            self.run_through(end)?;
        }
        while self.backlog.len() > MOST_WAITING
            && let Some(oldest) = self.backlog.pop_front()
        {
            self.run(&oldest)?;
        }
        Ok(())
    }

    /// Runs all that waits. The host has not thereby waited for it.
    pub fn run_backlog(&mut self) -> Result {
        while let Some(oldest) = self.backlog.pop_front() {
            self.run(&oldest)?;
        }
        Ok(())
    }

    fn run_through(&mut self, end: &Clock) -> Result {
        while let Some(index) =
            (self.backlog.iter()).position(|queued| end.knows(queued.position.step))
            && let Some(queued) = self.backlog.remove(index)
        {
            self.run(&queued)?;
        }
        Ok(())
    }

    pub fn host_waits(&mut self, end: &Clock) -> Result {
        self.run_through(end)?;
        self.order.host.join(end);
        // Work that still waits may clash with what has finished.
        if self.backlog.is_empty() {
            self.clashes.forget(&self.order.host);
        }
        Ok(())
    }

    /// What freeing anything begins with. It does not tell the host how the work went.
    pub fn settle(&mut self, context: Handle) -> Result {
        self.run_backlog()?;
        self.host_waits(&self.order.all_of(context))
    }

    fn run(&mut self, queued: &Queued) -> Result {
        let Queued {
            route,
            position,
            work,
            ..
        } = queued;
        let is_sound = matches!(self.context_of(route.context)?.health, Health::Sound);
        let uses = match &**work {
            Work::Kernel(call) if is_sound => return self.run_kernel(call, queued),
            Work::Host(call) if is_sound => {
                self.context_of(route.context)?.flush_printing();
                call.run();
                Vec::new()
            }
            Work::Kernel(_) | Work::Host(_) => Vec::new(),
            Work::Copy(transfer) => transfer.run(&mut self.simulator)?,
            Work::Fill(fill) => fill.run(&mut self.simulator)?,
            Work::Record(time) => {
                time.get_or_init(Instant::now);
                Vec::new()
            }
            &Work::Free(start) => {
                let bytes = self
                    .simulator
                    .memory()
                    .find(start)
                    .map_or(0, |memory| memory.bytes);
                self.simulator.memory().free(start, |_| true);
                vec![Use {
                    region: Region::of(std::iter::once(start..start + bytes)),
                    intent: Intent::Write,
                    by: User::Free,
                }]
            }
        };
        for clash in self.clashes_of(position, uses) {
            self.deliver(clash, None, queued)?;
        }
        Ok(())
    }

    /// A report for each clash with work on another stream.
    pub fn clashes_of(&mut self, position: &Position, uses: Vec<Use>) -> Vec<LaunchReport> {
        if !self.settings.observation.checks() {
            return Vec::new();
        }
        self.clashes.add(position, uses)
    }

    /// For when the program ends: the wait that it left out, if that mattered.
    pub fn missing_wait(&self) -> Option<String> {
        let not_run = self.backlog.iter().find_map(|queued| match &*queued.work {
            Work::Kernel(call) => Some((&call.kernel().name, "which therefore never ran")),
            _ => None,
        });
        let mut contexts = self.contexts.values();
        let unheard =
            contexts.find_map(|context| context.unheard_kernel("so what it printed is lost"));
        let destroyed = self
            .unheard_when_destroyed
            .as_ref()
            .map(|(kernel, loss)| (kernel, *loss));
        let (kernel, loss) = unheard.or(not_run).or(destroyed)?;
        Some(format!(
            "the program ended without waiting for `{}`, {loss}. A launch only queues a kernel: synchronise its stream or the context before the end",
            ptx_parser::demangled(kernel)
        ))
    }
}
