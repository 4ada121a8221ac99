//! One warp: where each of its lanes is, and which lanes run next.
//!
//! Lanes at the same place form a *path*. The path in the deepest call runs first and, within a
//! call, the one at the lowest pc; paths that meet become one. The loader orders the code so
//! that they meet as early as they can. So that every thread makes progress, a path in a long loop
//! gives way to the others.

use std::cmp::Reverse;

use sim_events::{Mask, Pc, RoutineId};

use super::bulk_stores::BulkStores;
use super::pending_copies::PendingCopies;
use super::stacks::Stacks;
use crate::card::BARRIERS_PER_BLOCK;
use crate::program::{Barrier, Instruction, Op, Program, Tally};
use crate::registers::Registers;

/// An index into [`Warp::frames`].
pub type FrameId = usize;

/// One call of one function by some of the warp's lanes.
pub struct Frame {
    pub routine: RoutineId,
    pub registers: Registers,
    /// The lanes that have not left it yet. With none, its entry is free for another call.
    pub lanes: Mask,
    /// The frame and the pc of the call.
    pub caller: Option<(FrameId, Pc)>,
    pub depth: u32,
    pub stack_base: u32,
    pub stack_top: u32,
    /// The least that a GPU's stack would hold for the kernel and the calls that led here.
    pub call_bytes: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Path {
    pub frame: FrameId,
    pub pc: Pc,
    pub lanes: Mask,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Ready,
    GaveWay {
        polling: bool,
    },
    AtBarrier,
    AtCollective,
    /// It waits for the rest of the warp, at an instruction that needs all the lanes.
    Gathering,
    /// It has found [something unfinished](super::stalls), and ends its warp's turn.
    Stalled,
}

pub struct Warp {
    /// Its number within the block.
    pub index: usize,
    /// The lanes that have not exited.
    pub live: Mask,
    /// All live lanes but those that are running.
    pub paths: Vec<Path>,
    pub frames: Vec<Frame>,
    pub stacks: Stacks,
    pub copies: PendingCopies,
    pub bulk_stores: BulkStores,
    /// The instructions that its loops and calls have taken.
    pub clock: u64,
}

/// Why a warp's turn ended.
pub enum Stop {
    Finished,
    GaveWay { polling: bool },
    Stalled,
    Arrived(Arrival),
}

/// What a whole warp brings to a barrier.
pub struct Arrival {
    pub id: usize,
    pub threads_expected: Option<u32>,
    pub waits: bool,
    pub threads: u32,
    pub votes: u32,
}

impl Warp {
    pub fn new(index: usize) -> Self {
        Self {
            index,
            live: Mask::NONE,
            paths: Vec::new(),
            frames: Vec::new(),
            stacks: Stacks::default(),
            copies: PendingCopies::default(),
            bulk_stores: BulkStores::default(),
            clock: 0,
        }
    }

    pub fn instruction<'p>(&self, program: &'p Program, path: &Path) -> &'p Instruction {
        &program.routines[self.frames[path.frame].routine.0].code[path.pc]
    }

    /// Sets lanes aside, together with any that are already at the same place.
    pub fn park(&mut self, path: Path) {
        match self
            .paths
            .iter_mut()
            .find(|other| (other.frame, other.pc, other.state) == (path.frame, path.pc, path.state))
        {
            Some(other) => other.lanes |= path.lanes,
            None if path.lanes.is_empty() => {}
            None => self.paths.push(path),
        }
    }

    /// Takes the path to run, and gives the pc at which it would catch up with another.
    pub fn next_path(&mut self) -> Option<(Path, Pc)> {
        let ready = self
            .paths
            .iter()
            .enumerate()
            .filter(|(_, path)| path.state == State::Ready);
        let (index, _) = ready.min_by_key(|(_, path)| {
            (Reverse(self.frames[path.frame].depth), path.frame, path.pc)
        })?;
        let path = self.paths.swap_remove(index);
        let ahead = self
            .paths
            .iter()
            .filter(|other| other.state == State::Ready && other.frame == path.frame);
        Some((path, ahead.map(|other| other.pc).min().unwrap_or(Pc::MAX)))
    }

    /// Makes ready the paths that `wakes`, moving each on by `advance` instructions.
    pub fn wake(&mut self, wakes: impl Fn(State) -> bool, advance: Pc) {
        while let Some(index) = self.paths.iter().position(|path| wakes(path.state)) {
            let path = self.paths.swap_remove(index);
            self.park(Path {
                pc: path.pc + advance,
                state: State::Ready,
                ..path
            });
        }
    }

    fn barrier_of<'p>(&self, program: &'p Program, path: &Path) -> Option<&'p Barrier> {
        match &self.instruction(program, path).op {
            Op::Barrier(barrier) => Some(barrier),
            _ => None,
        }
    }

    /// `None` unless all live lanes are at barriers with one id.
    pub fn arrival(&self, program: &Program) -> Option<Arrival> {
        let mut total: Option<Arrival> = None;
        for path in &self.paths {
            let barrier = self.barrier_of(program, path)?;
            let registers = &self.frames[path.frame].registers;
            let read = |register| registers.get(register, path.lanes.first()) as u32;
            let id = read(barrier.id) as usize % BARRIERS_PER_BLOCK;
            let arrival = total.get_or_insert(Arrival {
                id,
                threads_expected: barrier.threads.map(read),
                waits: barrier.waits,
                threads: 0,
                votes: 0,
            });
            if arrival.id != id {
                return None;
            }
            arrival.threads += path.lanes.count();
            arrival.votes += barrier.reduction.as_ref().map_or(0, |reduction| {
                (registers.holds(reduction.predicate) & path.lanes).count()
            });
        }
        total
    }

    /// Gives a reducing barrier's result, when `votes` of `threads` threads said yes.
    pub fn write_tallies(&mut self, program: &Program, votes: u32, threads: u32) {
        for path in &self.paths {
            if let Some(Barrier {
                reduction: Some(reduction),
                ..
            }) = self.barrier_of(program, path)
            {
                let value = match reduction.tally {
                    Tally::Count => votes.into(),
                    Tally::All => u64::from(votes == threads).wrapping_neg(),
                    Tally::Any => u64::from(votes > 0).wrapping_neg(),
                };
                self.frames[path.frame].registers.write(
                    reduction.destination,
                    &[value; _],
                    path.lanes,
                );
            }
        }
    }

    /// A path of a warp that cannot go on: one that waits for lanes of its own warp, if any does.
    pub fn stuck_path(&self) -> Path {
        let find = |state: State| self.paths.iter().find(|path| path.state == state);
        *(find(State::Gathering).or(find(State::AtCollective))).unwrap_or(&self.paths[0])
    }
}
