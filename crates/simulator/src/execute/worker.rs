//! Spreads a launch's blocks over the cores.
//!
//! A worker takes blocks in order and normally finishes one before it takes the next. When its
//! blocks seem to be waiting for others, it takes more, up to what the card holds at once.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use sim_events::{Listener, Needs, Watch};
use sim_report::Finding;

use super::block::{Block, Progress};
use super::grid::Grid;
use super::resources::Resources;
use crate::card::Card;
use crate::launch::{Launch, Report, Settings};

/// Leaves the report's `observed` for the watches to fill.
pub fn run(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    watches: &mut [Box<dyn Watch + '_>],
) -> Report {
    let needs = watches.iter().map(|watch| watch.needs());
    let needs = needs.reduce(|a, b| Needs {
        instructions: a.instructions | b.instructions,
        results: a.results | b.results,
        one_core: a.one_core | b.one_core,
    });
    let grid = &Grid::new(launch, card, settings, needs);
    let mut audiences: Vec<Vec<_>> = (0..grid.cores).map(|_| Vec::new()).collect();
    for watch in watches {
        let listeners = watch.listeners(grid.cores);
        assert_eq!(listeners.len(), grid.cores, "each core needs a listener");
        for (audience, listener) in audiences.iter_mut().zip(listeners) {
            audience.push(listener);
        }
    }
    let results: Vec<WorkerResult> = thread::scope(|scope| {
        let own = audiences.remove(0);
        // A helper that the system will not start only leaves more for the others.
        let spawn = |listeners| {
            thread::Builder::new()
                .spawn_scoped(scope, move || work(grid, listeners))
                .ok()
        };
        let helpers: Vec<_> = audiences.into_iter().filter_map(spawn).collect();
        let own = work(grid, own);
        let joined = helpers.into_iter().map(|helper| {
            helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.chain([own]).collect()
    });

    let mut report = Report::default();
    let mut printed = Vec::new();
    let first_fault = grid.first_fault.load(Relaxed);
    for result in results {
        printed.extend(result.printed);
        if let Some((_, finding)) = result.fault.filter(|(block, _)| *block == first_fault) {
            (report.fault, report.assertions) = (Some(*finding), result.assertions);
        }
    }
    printed.sort_by_key(|(block, _)| *block);
    report.printed = printed.into_iter().flat_map(|(_, text)| text).collect();
    report
}

struct WorkerResult {
    printed: Vec<(u64, Vec<u8>)>,
    assertions: String,
    fault: Option<(u64, Box<Finding>)>,
}

fn work(grid: &Grid<'_>, listeners: Vec<&mut dyn Listener>) -> WorkerResult {
    let mut resources = Resources::new(grid, listeners);
    let fault = run_blocks(grid, &mut resources).err();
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
                block.start(grid, resources, number);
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
