//! What the handles of arrays, images, streams, events and graphs stand for.

use std::sync::{Arc, OnceLock};
use std::thread::ThreadId;
use std::time::Instant;

use cuda_api::{Array3dDescriptor, Handle, ResourceDescriptor};
use simulator::memory::Allocation;
use simulator::texture::{Layout, Texture};

use crate::capture::{Node, Nodes};
use crate::stream_order::Clock;

pub struct Array {
    pub descriptor: Array3dDescriptor,
    pub layout: Layout,
    pub storage: Arc<Allocation>,
}

pub struct ImageObject {
    pub resource: ResourceDescriptor,
    /// `None` for a surface.
    pub texture: Option<Arc<Texture>>,
}

#[derive(Clone, Copy, Default)]
pub struct Stream {
    pub flags: u32,
    pub priority: i32,
    /// The thread whose own default stream this is.
    pub thread: Option<ThreadId>,
}

pub struct Event {
    pub flags: u32,
    pub mark: Mark,
}

/// Where an event was last recorded.
#[derive(Clone)]
pub enum Mark {
    Nowhere,
    InStream(Clock, Arc<OnceLock<Instant>>),
    InCapture(Handle, Nodes),
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// One for each node.
    pub handles: Vec<Handle>,
}

pub struct ExecutableGraph {
    pub nodes: Vec<Node>,
    /// The end of its latest launch, which the next one waits for.
    pub finished: Clock,
}
