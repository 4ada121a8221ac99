//! Spreads a launch's blocks over the cores.
//!
//! A worker takes blocks in order and normally finishes one before it takes the next. When its
//! blocks seem to be waiting for others, it takes more, up to what the card holds at once.

use std::collections::{HashMap, VecDeque};
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::thread;

use sim_report::{Finding, ThreadId};

use super::block::{Block, Progress};
use super::grid::{Bytes, Grid};
use crate::memory::Allocation;
use crate::observe::Observers;
use crate::registers::Registers;
use crate::{Launch, Outcome};

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// Gives the observers back when the launch has ended.
pub fn run<'a>(
    launch: &'a Launch<'a>,
    mut observers: Option<Box<Observers<'a>>>,
) -> (Outcome, Option<Box<Observers<'a>>>) {
    let grid = &Grid::new(launch, observers.is_some());
    let helpers = if observers.is_some() {
        0
    } else {
        (*CORES as u64).min(grid.packs) - 1
    };
    let results: Vec<WorkerResult> = thread::scope(|scope| {
        // A helper that the system will not start only leaves more for the others.
        let spawn = |_| {
            thread::Builder::new()
                .spawn_scoped(scope, || work(grid, &mut None))
                .ok()
        };
        let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let own = work(grid, &mut observers);
        let joined = helpers.into_iter().map(|helper| {
            helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.chain([own]).collect()
    });

    let mut outcome = Outcome::default();
    let mut printed = Vec::new();
    let first_fault = grid.first_fault.load(Relaxed);
    for result in results {
        printed.extend(result.printed);
        if let Some((_, finding)) = result.fault.filter(|(block, _)| *block == first_fault) {
            (outcome.fault, outcome.assertions) = (Some(*finding), result.assertions);
        }
    }
    printed.sort_by_key(|(block, _)| *block);
    outcome.printed = printed.into_iter().flat_map(|(_, text)| text).collect();
    (outcome, observers)
}

/// What the warps on one core share and reuse.
pub struct Resources<'a> {
    pub observers: Option<Box<Observers<'a>>>,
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

struct WorkerResult {
    printed: Vec<(u64, Vec<u8>)>,
    assertions: String,
    fault: Option<(u64, Box<Finding>)>,
}

fn work(grid: &Grid<'_>, observers: &mut Option<Box<Observers<'_>>>) -> WorkerResult {
    let given = grid.launch.arguments;
    let mut resources = Resources {
        observers: observers.take(),
        spare_registers: grid.program.routines.iter().map(|_| Vec::new()).collect(),
        allocations: Vec::new(),
        arguments: Bytes::zeroed(given.len()),
        steps: 0,
        printed: Vec::new(),
        assertions: String::new(),
        panic_messages: HashMap::new(),
    };
    resources.arguments.as_mut_slice()[..given.len()].copy_from_slice(given);
    let fault = run_blocks(grid, &mut resources).err();
    *observers = resources.observers;
    if let Some((block, _)) = fault {
        grid.first_fault.fetch_min(block, Relaxed);
    }
    WorkerResult {
        printed: resources.printed,
        assertions: resources.assertions,
        fault,
    }
}

fn run_blocks(grid: &Grid<'_>, resources: &mut Resources<'_>) -> Result<(), (u64, Box<Finding>)> {
    let mut resident: VecDeque<Box<Block>> = VecDeque::new();
    let mut spare: Option<Box<Block>> = None;
    // How many turns in a row have ended in a polling loop.
    let mut polls = 0;
    let mut finished_seen = 0;
    loop {
        if polls >= resident.len() && resident.len() < grid.resident_blocks {
            polls = 0;
            let number = grid.next_block.fetch_add(1, Relaxed);
            if number < grid.packs.min(grid.first_fault.load(Relaxed)) {
                let mut block = spare.take().unwrap_or_else(|| Box::new(Block::new(grid)));
                block.start(grid, number);
                resident.push_back(block);
            }
        }
        let Some(mut block) = resident.pop_front() else {
            return Ok(());
        };
        match block
            .run(grid, resources)
            .map_err(|finding| (block.number(), finding))?
        {
            Progress::Finished => {
                grid.finished_blocks.fetch_add(1, Relaxed);
                (resources.steps, polls, spare) = (0, 0, Some(block));
            }
            Progress::Working if grid.first_fault.load(Relaxed) < block.number() => {}
            Progress::Working => resident.push_back(block),
            // What it waits for may never come now.
            Progress::Polling if grid.first_fault.load(Relaxed) != u64::MAX => {}
            Progress::Polling => {
                let finished = grid.finished_blocks.load(Relaxed);
                if std::mem::replace(&mut finished_seen, finished) != finished {
                    resources.steps = 0;
                }
                polls += 1;
                resident.push_back(block);
            }
        }
    }
}
