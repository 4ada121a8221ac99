//! Which work is known to finish before which.
//!
//! Each stream has a vector clock. Events, the host's waits and the default stream's implicit waits
//! carry it to other streams, in any context.

use std::collections::HashMap;

use cuda_api::Handle;

/// How often the host is told "not ready" when it asks after work that it has not waited for. So
/// a program that ignores the answer has not waited, and one that polls comes to an end.
const REFUSED_POLLS: u32 = 2;

/// Work that runs in order: a stream's own, as number 0, or one branch of a graph launched in it.
pub type Lane = (Handle, usize);

/// For each lane, how much of its work has finished.
#[derive(Clone, Default, PartialEq)]
pub struct Clock(HashMap<Lane, u64>);

impl Clock {
    pub fn join(&mut self, other: &Self) {
        for (&lane, &step) in &other.0 {
            let known = self.0.entry(lane).or_default();
            *known = step.max(*known);
        }
    }

    pub fn knows(&self, Step { lane, number }: Step) -> bool {
        self.0.get(&lane).is_some_and(|&known| known >= number)
    }

    fn covers(&self, other: &Self) -> bool {
        (other.0.iter()).all(|(&lane, &number)| self.knows(Step { lane, number }))
    }

    /// Places work in `lane`, after all that this clock knows.
    pub fn then(mut self, lane: Lane) -> Position {
        let number = self.0.entry(lane).or_default();
        *number += 1;
        let step = Step {
            lane,
            number: *number,
        };
        Position { step, clock: self }
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    lane: Lane,
    number: u64,
}

/// Where one piece of work stands.
#[derive(Clone)]
pub struct Position {
    pub step: Step,
    /// What has finished once it has.
    pub clock: Clock,
}

/// A stream, with what its order depends on.
#[derive(Clone, Copy)]
pub struct Route {
    pub context: Handle,
    /// A context's default stream goes by the context's handle.
    pub stream: Handle,
    /// Whether it waits for the default stream, and that for it.
    pub is_blocking: bool,
}

impl Route {
    pub fn default_of(context: Handle) -> Self {
        Self {
            context,
            stream: context,
            is_blocking: true,
        }
    }

    pub fn is_default(self) -> bool {
        self.stream == self.context
    }
}

#[derive(Default)]
pub struct StreamOrder {
    streams: HashMap<Handle, Clock>,
    /// By context: all its work, and the part that its default stream waits for.
    contexts: HashMap<Handle, (Clock, Clock)>,
    /// What the host has waited for.
    pub host: Clock,
    /// By stream or event: the work last asked after, and how often.
    polls: HashMap<Handle, (Clock, u32)>,
}

impl StreamOrder {
    /// What new work in the stream would come after.
    pub fn frontier(&self, route: Route) -> Clock {
        let implicit = if route.is_default() {
            self.contexts
                .get(&route.context)
                .map(|(_, blocking)| blocking)
        } else {
            self.streams
                .get(&route.context)
                .filter(|_| route.is_blocking)
        };
        let mut clock = self.host.clone();
        for other in self.streams.get(&route.stream).into_iter().chain(implicit) {
            clock.join(other);
        }
        clock
    }

    /// Places one more piece of work in the stream.
    pub fn append(&mut self, route: Route) -> Position {
        let position = self.frontier(route).then((route.stream, 0));
        self.stream_waits(route, &position.clock);
        position
    }

    pub fn stream_waits(&mut self, route: Route, clock: &Clock) {
        self.streams.entry(route.stream).or_default().join(clock);
        let (all, blocking) = self.contexts.entry(route.context).or_default();
        all.join(clock);
        if route.is_blocking {
            blocking.join(clock);
        }
    }

    pub fn all_of(&self, context: Handle) -> Clock {
        (self.contexts.get(&context)).map_or_else(Clock::default, |(all, _)| all.clone())
    }

    /// The host asks whether the work behind a stream or an event has finished.
    pub fn poll(&mut self, handle: Handle, work: &Clock) -> bool {
        if self.host.covers(work) {
            return true;
        }
        // New work behind the handle starts the count again, but the host's other waits do not.
        let (asked, count) = self.polls.entry(handle).or_default();
        asked.join(&self.host);
        if !asked.covers(work) {
            asked.join(work);
            *count = 0;
        }
        *count += 1;
        *count > REFUSED_POLLS
    }

    /// For a stream, an event or a context that has been destroyed.
    pub fn forget(&mut self, handle: Handle) {
        self.streams.remove(&handle);
        self.contexts.remove(&handle);
        self.polls.remove(&handle);
    }
}
