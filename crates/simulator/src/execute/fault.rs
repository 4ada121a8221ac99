//! Something that a thread did which ends the launch.

use sim_events::Origin;
use sim_report::{Finding, Kind, Location, Site};

use super::Turn;

pub type Result<T> = std::result::Result<T, Box<Fault>>;

/// A [`Finding`] that does not know its thread and line yet.
pub struct Fault {
    pub kind: Kind,
    pub lane: usize,
    pub message: String,
    pub action: String,
    pub help: &'static str,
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
        help: &'static str,
    ) -> Box<Self> {
        Box::new(Self {
            kind,
            lane,
            message: message.into(),
            action: action.into(),
            help,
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
        Box::new(Finding {
            kind,
            message,
            site: Site {
                location,
                thread: self.thread(lane),
                action,
            },
            earlier: None,
            help: help.to_owned(),
            count: 1,
        })
    }
}
