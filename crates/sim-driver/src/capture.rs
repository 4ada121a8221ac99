//! Streams whose work is being kept for a graph, and the calls that this forbids.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::thread::{self, ThreadId};

use cuda_api::{Handle, Status, status};

use crate::error::{Error, Result};
use crate::stream_order::Route;
use crate::work::Work;

/// `CUstreamCaptureMode`: whose waits and allocations a capture forbids. The one between these
/// forbids only its own thread's.
const GLOBAL: u32 = 0;
pub const RELAXED: u32 = 2;

/// Indices of nodes.
pub type Nodes = BTreeSet<usize>;

#[derive(Clone)]
pub struct Node {
    pub work: Arc<Work>,
    /// Earlier nodes that it waits for.
    pub after: Nodes,
    /// The nodes of one branch came from one stream, and run in order.
    pub branch: usize,
}

struct Member {
    route: Route,
    /// What the stream's next node comes after.
    tips: Nodes,
}

pub struct Capture {
    pub id: Handle,
    pub origin: Route,
    thread: ThreadId,
    mode: u32,
    members: Vec<Member>,
    nodes: Vec<Node>,
    /// The first error, after which it can only be ended.
    pub spoilt_by: Option<String>,
}

impl Capture {
    fn branch(&self, stream: Handle) -> Option<usize> {
        self.members
            .iter()
            .position(|member| member.route.stream == stream)
    }

    pub fn tips(&self, stream: Handle) -> Nodes {
        self.branch(stream)
            .map_or_else(Nodes::new, |branch| self.members[branch].tips.clone())
    }

    pub fn require_sound(&self) -> Result {
        self.spoilt_by.as_ref().map_or(Ok(()), |cause| {
            Err(Error::new(
                status::STREAM_CAPTURE_INVALIDATED,
                format!("an earlier call spoilt the capture, which must be ended and begun again: {cause}"),
            ))
        })
    }

    /// Gives an error back, having made it the end of this capture.
    pub fn spoil(&mut self, status: Status, cause: &str) -> Error {
        self.spoilt_by.get_or_insert_with(|| cause.to_owned());
        Error::new(status, cause)
    }

    /// Has a stream wait for `nodes`, which brings it into the capture.
    pub fn join(&mut self, route: Route, nodes: &Nodes) {
        match self.branch(route.stream) {
            Some(branch) => self.members[branch].tips.extend(nodes),
            None => self.members.push(Member {
                route,
                tips: nodes.clone(),
            }),
        }
    }

    pub fn add(&mut self, stream: Handle, work: Arc<Work>) -> Result {
        self.require_sound()?;
        if let Some(branch) = self.branch(stream) {
            let tips = &mut self.members[branch].tips;
            let after = std::mem::replace(tips, [self.nodes.len()].into());
            self.nodes.push(Node {
                work,
                after,
                branch,
            });
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<Node>> {
        if self.mode != RELAXED && self.thread != thread::current().id() {
            return Err(Error::new(
                status::STREAM_CAPTURE_WRONG_THREAD,
                "a capture that is not relaxed must end on the thread that began it",
            ));
        }
        self.require_sound()?;
        let mut joined = self.tips(self.origin.stream);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if !joined.contains(&index) {
                return Err(Error::new(
                    status::STREAM_CAPTURE_UNJOINED,
                    "the capture forked to a stream whose work was not joined; record an event there, and have the first stream wait for it before the capture ends",
                ));
            }
            joined.extend(&node.after);
        }
        Ok(self.nodes)
    }
}

#[derive(Default)]
pub struct Captures(BTreeMap<Handle, Capture>);

impl Captures {
    pub fn begin(&mut self, id: Handle, origin: Route, mode: u32) {
        let mut capture = Capture {
            id,
            origin,
            thread: thread::current().id(),
            mode,
            members: Vec::new(),
            nodes: Vec::new(),
            spoilt_by: None,
        };
        capture.join(origin, &Nodes::new());
        self.0.insert(id, capture);
    }

    pub fn get(&mut self, id: Handle) -> Option<&mut Capture> {
        self.0.get_mut(&id)
    }

    pub fn take(&mut self, id: Handle) -> Option<Capture> {
        self.0.remove(&id)
    }

    pub fn of_stream(&mut self, stream: Handle) -> Option<&mut Capture> {
        self.0
            .values_mut()
            .find(|capture| capture.branch(stream).is_some())
    }

    /// Drops those that began in a stream or a context that has been destroyed.
    pub fn abandon(&mut self, handle: Handle) {
        (self.0).retain(|_, capture| {
            capture.origin.stream != handle && capture.origin.context != handle
        });
    }

    /// Fails if there are captures that `object`, and spoils them.
    fn forbid(&mut self, object: impl Fn(&Capture) -> bool, status: Status, cause: &str) -> Result {
        let mut result = Ok(());
        for capture in self.0.values_mut().filter(|capture| object(capture)) {
            result = Err(capture.spoil(status, cause));
        }
        result
    }

    /// For a call that a graph cannot hold.
    pub fn forbid_in_stream(&mut self, route: Route, cause: &str) -> Result {
        let object = |capture: &Capture| capture.branch(route.stream).is_some();
        self.forbid(object, status::STREAM_CAPTURE_UNSUPPORTED, cause)
    }

    pub fn forbid_in_context(&mut self, context: Handle, cause: &str) -> Result {
        let object = |capture: &Capture| capture.origin.context == context;
        self.forbid(object, status::STREAM_CAPTURE_UNSUPPORTED, cause)
    }

    /// For a wait, an allocation or a free, which happens now and would not happen in the graph.
    pub fn forbid_unless_relaxed(&mut self) -> Result {
        let object = |capture: &Capture| {
            capture.mode == GLOBAL
                || capture.mode != RELAXED && capture.thread == thread::current().id()
        };
        self.forbid(
            object,
            status::STREAM_CAPTURE_UNSUPPORTED,
            "memory may not be allocated or freed, nor work waited for, while a stream is being captured; do that before the capture begins or after it ends",
        )
    }

    /// For any use of a context's default stream.
    pub fn forbid_default_stream(&mut self, context: Handle) -> Result {
        let blocks = |member: &Member| member.route.context == context && member.route.is_blocking;
        self.forbid(
            |capture| capture.members.iter().any(blocks),
            status::STREAM_CAPTURE_IMPLICIT,
            "the default stream, which synchronous copies and fills use too, would wait for a stream that is being captured; use the asynchronous call, on the captured stream",
        )
    }
}
