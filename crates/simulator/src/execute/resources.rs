//! What the warps on one core share and reuse.

use std::collections::HashMap;
use std::sync::Arc;

use sim_events::{At, Event, Listener};
use sim_report::ThreadId;

use super::grid::{Bytes, Grid};
use crate::memory::Allocation;
use crate::registers::Registers;

pub struct Resources<'a> {
    listeners: Vec<&'a mut dyn Listener>,
    /// For each routine, register files whose literals are already in place.
    pub spare_registers: Vec<Vec<Registers>>,
    /// The allocations used lately. Holding them keeps pointers into them valid.
    pub allocations: Vec<Arc<Allocation>>,
    pub arguments: Bytes,
    /// Steps since a block last finished.
    pub steps: u64,
    pub printed: Vec<(u64, Vec<u8>)>,
    pub assertions: String,
    /// What each thread that is on its way to `__assertfail` has to say.
    pub panic_messages: HashMap<ThreadId, String>,
}

impl<'a> Resources<'a> {
    pub fn new(grid: &Grid<'_>, listeners: Vec<&'a mut dyn Listener>) -> Self {
        let given = grid.launch.arguments;
        let mut arguments = Bytes::zeroed(given.len());
        arguments.as_mut_slice()[..given.len()].copy_from_slice(given);
        Self {
            listeners,
            spare_registers: grid.program.routines.iter().map(|_| Vec::new()).collect(),
            allocations: Vec::new(),
            arguments,
            steps: 0,
            printed: Vec::new(),
            assertions: String::new(),
            panic_messages: HashMap::new(),
        }
    }

    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        !self.listeners.is_empty()
    }

    #[inline(always)]
    pub fn tell(&mut self, at: &At, event: &Event<'_>) {
        for listener in &mut self.listeners {
            listener.hear(at, event);
        }
    }
}
