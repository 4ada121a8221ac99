//! Runs blocks on one core.
//!
//! A worker normally finishes one block before it takes the next. When its blocks seem to be waiting
//! for others, it takes more, until the card holds all that it can.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;

use sim_report::{Finding, Kind};

use super::block::{Block, Progress};
use super::grid::Grid;
use super::resources::{Attention, Audience, Resources};
use super::shuffle::BLOCKS_AT_ONCE;
use crate::lengths::Lengths;

/// From the [work](super::sample) that has been heard, to the next block and who hears it.
pub type NextBlock<'a> = &'a mut dyn FnMut(u64) -> Option<(u64, Attention)>;

/// What one core's blocks left. The numbers are those of blocks, not of packs.
pub struct Outcome {
    pub printed: Vec<(u64, Vec<u8>)>,
    pub assertions: String,
    pub fault: Option<(u64, Box<Finding>)>,
    pub lengths: Lengths,
    pub heard_lengths: Lengths,
}

pub fn work(grid: &Grid<'_>, audience: Audience<'_>, next: NextBlock<'_>) -> Outcome {
    let mut resources = Resources::new(grid, audience);
    let fault = run_blocks(grid, &mut resources, next).err();
    if let Some((pack, _)) = fault {
        grid.first_fault.fetch_min(pack, Relaxed);
    }
    let first_of = |pack: u64| grid.blocks_of(pack).start;
    let printed = resources.printed.into_iter();
    Outcome {
        printed: printed.map(|(pack, text)| (first_of(pack), text)).collect(),
        assertions: resources.assertions,
        fault: fault.map(|(pack, finding)| (first_of(pack), finding)),
        lengths: resources.lengths,
        heard_lengths: resources.heard_lengths,
    }
}

fn run_blocks(
    grid: &Grid<'_>,
    resources: &mut Resources<'_>,
    next: NextBlock<'_>,
) -> Result<(), (u64, Box<Finding>)> {
    let mut resident: VecDeque<Box<Block>> = VecDeque::new();
    let mut spare: Option<Box<Block>> = None;
    let usual = grid.seed.map_or(1, |_| BLOCKS_AT_ONCE);
    // How many turns in a row have ended in a polling loop.
    let mut polls = 0;
    let mut finished_seen = grid.gauge.finished();
    let mut has_waited = false;
    loop {
        // Doubling keeps the polling that precedes a barrier across the grid in step with the grid.
        let mut wanted = usual;
        if polls >= resident.len().max(1) {
            (wanted, polls, has_waited) = (grid.resident_blocks.min(2 * resident.len()), 0, true);
        }
        while resident.len() < wanted && grid.take_seat() {
            let Some((number, attention)) = next(resources.work) else {
                grid.leave_seat();
                break;
            };
            let mut block = spare.take().unwrap_or_else(|| Box::new(Block::new(grid)));
            block.start(grid, resources, number, attention);
            resident.push_back(block);
            resources.steps = 0;
        }
        let Some(mut block) = resident.pop_front() else {
            return Ok(());
        };
        let progress = block.run(grid, resources).map_err(|mut finding| {
            if finding.kind == Kind::Endless && has_waited {
                blame_blocks_that_cannot_start(grid, &mut finding);
            }
            (block.number(), finding)
        })?;
        let first_fault = grid.first_fault.load(Relaxed);
        match progress {
            Progress::Finished => {
                grid.gauge.finish(grid.blocks_per_pack);
                grid.leave_seat();
                (resources.steps, polls, has_waited, spare) = (0, 0, false, Some(block));
            }
            Progress::Working if first_fault < block.number() => {}
            Progress::Working => resident.push_back(block),
            // What it waits for may never come now.
            Progress::Polling if first_fault != u64::MAX => {}
            Progress::Polling => {
                let finished = grid.gauge.finished();
                if std::mem::replace(&mut finished_seen, finished) != finished {
                    resources.steps = 0;
                }
                polls += 1;
                resident.push_back(block);
            }
        }
    }
}

/// Rewords an endless wait, if the card is full and other blocks have yet to start.
fn blame_blocks_that_cannot_start(grid: &Grid<'_>, finding: &mut Finding) {
    let room = grid.resident_blocks;
    if grid.seats_taken.load(Relaxed) < room || grid.next_block.load(Relaxed) >= grid.packs {
        return;
    }
    let threads = grid.launch.shape.threads();
    finding.message = format!(
        "these blocks wait for others that cannot start: the card holds {room} blocks of {threads} \
         threads at once, and the grid has {}",
        grid.launch.shape.blocks()
    );
    "is still waiting here".clone_into(&mut finding.site.action);
    finding.help = format!(
        "a block keeps its place until it ends. Split the kernel in two at this point; or make a \
         cooperative launch of at most {room} blocks, each of which loops over its share of the work"
    );
}
