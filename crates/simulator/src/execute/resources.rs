//! What the warps on one core share and reuse.

use std::collections::HashMap;
use std::sync::Arc;

use sim_events::{At, Event, Listener, Needs, Semantics};
use sim_report::ThreadId;
use sim_tensor::Workspace;

use super::grid::{Bytes, Grid};
use super::sample::work_of;
use super::shuffle::Shuffler;
use crate::lengths::Lengths;
use crate::memory::Allocation;
use crate::registers::Registers;

/// How much of a block is heard by those who take a sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attention {
    Full,
    /// Only what orders memory, since a chain from one sampled block to another may pass through it.
    Ordering,
    None,
    /// Nor are its writes marked, since a [rehearsal](super::rehearsal) is about to be undone.
    Hidden,
}

/// One core's listeners.
#[derive(Default)]
pub struct Audience<'a> {
    of_every_block: Vec<&'a mut dyn Listener>,
    of_the_sample: Vec<&'a mut dyn Listener>,
}

impl<'a> Audience<'a> {
    pub fn admit(&mut self, listener: &'a mut dyn Listener, needs: Needs) {
        match needs.sample {
            true => self.of_the_sample.push(listener),
            false => self.of_every_block.push(listener),
        }
    }

    pub fn hears_every_block(&self) -> bool {
        !self.of_every_block.is_empty()
    }
}

pub struct Resources<'a> {
    audience: Audience<'a>,
    /// That of the block which is running.
    attention: Attention,
    /// Someone hears all of that block.
    is_followed: bool,
    /// What the sample has cost so far.
    pub work: u64,
    /// Of the blocks that have ended, and of those among them that had full attention.
    pub lengths: Lengths,
    pub heard_lengths: Lengths,
    pub shuffler: Option<Shuffler>,
    /// For each routine, register files whose literals are already in place.
    pub spare_registers: Vec<Vec<Registers>>,
    /// The allocations used lately. Holding them keeps pointers into them valid.
    pub allocations: Vec<Arc<Allocation>>,
    pub arguments: Bytes,
    pub workspace: Workspace,
    /// Steps since a block last finished.
    pub steps: u64,
    pub printed: Vec<(u64, Vec<u8>)>,
    pub assertions: String,
    /// What each thread that is on its way to `__assertfail` has to say.
    pub panic_messages: HashMap<ThreadId, String>,
    /// For each thread whose latest `malloc` failed, the bytes that it asked for.
    pub refused_allocations: HashMap<ThreadId, u64>,
}

impl<'a> Resources<'a> {
    pub fn new(grid: &Grid<'_>, audience: Audience<'a>) -> Self {
        let given = grid.launch.arguments;
        let mut arguments = Bytes::zeroed(given.len());
        arguments.as_mut_slice()[..given.len()].copy_from_slice(given);
        Self {
            audience,
            attention: Attention::Full,
            is_followed: false,
            work: 0,
            lengths: Lengths::default(),
            heard_lengths: Lengths::default(),
            shuffler: grid.seed.map(Shuffler::new),
            spare_registers: grid.program.routines.iter().map(|_| Vec::new()).collect(),
            allocations: Vec::new(),
            arguments,
            workspace: Workspace::default(),
            steps: 0,
            printed: Vec::new(),
            assertions: String::new(),
            panic_messages: HashMap::new(),
            refused_allocations: HashMap::new(),
        }
    }

    /// Turns to a block that gets this much attention.
    pub fn attend(&mut self, attention: Attention) {
        let is_sampled = attention == Attention::Full && !self.audience.of_the_sample.is_empty();
        self.attention = attention;
        self.is_followed = is_sampled || self.audience.hears_every_block();
    }

    #[inline(always)]
    pub fn is_followed(&self) -> bool {
        self.is_followed
    }

    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.is_followed || self.attention == Attention::Ordering
    }

    /// Whether a listener wants this warp's instructions for now.
    #[inline(always)]
    pub fn follows(&self, block: u64, warp: usize) -> bool {
        let any = |all: &[&mut dyn Listener]| all.iter().any(|it| it.follows(block, warp));
        self.is_followed
            && (any(&self.audience.of_the_sample) || any(&self.audience.of_every_block))
    }

    /// Whether anyone hears an access of this kind.
    #[inline(always)]
    pub fn hears(&self, semantics: Semantics) -> bool {
        self.is_followed || self.attention == Attention::Ordering && semantics != Semantics::Weak
    }

    #[inline(always)]
    pub fn is_outside_sample(&self) -> bool {
        matches!(self.attention, Attention::Ordering | Attention::None)
    }

    #[inline(always)]
    pub fn tell(&mut self, at: &At, event: &Event<'_>) {
        for listener in &mut self.audience.of_every_block {
            listener.hear(at, event);
        }
        for listener in &mut self.audience.of_the_sample {
            match self.attention {
                Attention::Full => {
                    self.work += work_of(at, event);
                    listener.hear(at, event);
                }
                Attention::Ordering if event.may_order_memory() => listener.overhear(at, event),
                _ => {}
            }
        }
    }
}
