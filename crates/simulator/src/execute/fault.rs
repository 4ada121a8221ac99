//! Something that a thread did which ends the launch.

use sim_events::Origin;
use sim_report::{Finding, Kind, Location, Site};

use super::turn::Turn;

pub type Result<T> = std::result::Result<T, Box<Fault>>;

pub const NULL_POINTER: &str = "null pointer access";

/// A [`Finding`] that does not know its thread and line yet.
pub struct Fault {
    pub kind: Kind,
    pub lane: usize,
    pub message: String,
    pub action: String,
    /// Empty if nothing is known to help.
    pub help: String,
    /// Set when the kernel itself says where it failed.
    pub location: Option<Location>,
}

impl Fault {
    #[cold]
    pub fn new(
        kind: Kind,
        lane: usize,
        message: impl Into<String>,
        action: impl Into<String>,
        help: impl Into<String>,
    ) -> Box<Self> {
        Box::new(Self {
            kind,
            lane,
            message: message.into(),
            action: action.into(),
            help: help.into(),
            location: None,
        })
    }
}

impl Turn<'_, '_> {
    #[cold]
    pub(super) fn finding(&self, fault: Fault, origin: Origin) -> Box<Finding> {
        let Fault {
            kind,
            lane,
            message,
            action,
            help,
            location,
        } = fault;
        let location = location.unwrap_or_else(|| self.grid.program.locate(origin));
        let thread = self.thread(lane);
        let may_follow = matches!(kind, Kind::Panic | Kind::Trap) || message == NULL_POINTER;
        let (message, help) = match self.resources.refused_allocations.get(&thread) {
            Some(bytes) if may_follow => (
                format!(
                    "{message}, after the device heap, whose limit is {} bytes, had no room for {bytes} more",
                    self.grid.launch.heap.capacity()
                ),
                "free what is no longer needed, or raise the limit before the first launch: `CurrentContext::set_resource_limit(ResourceLimit::MallocHeapSize, bytes)`, which is `cuCtxSetLimit`".to_owned(),
            ),
            _ => (message, help),
        };
        Box::new(Finding {
            kind,
            message,
            site: Site {
                location,
                thread,
                action,
            },
            earlier: None,
            help,
            count: 1,
        })
    }
}
