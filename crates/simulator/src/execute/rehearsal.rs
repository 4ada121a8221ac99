//! Runs some of a launch's blocks for one listener, who takes them to stand for all, or
//! replays the longest for it.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;
use sim_events::{Listener, Needs};

use super::grid::Grid;
use super::resources::{Attention, Audience};
use super::worker::work;
use crate::card::Card;
use crate::gauge::Gauge;
use crate::launch::{Launch, Settings};
use crate::lengths::Lengths;
use crate::snapshot::Snapshot;

/// In the units of [`sample`](super::sample).
const LONG: u64 = 500_000_000;
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// What a rehearsal is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rehearsal {
    /// It may take the launch's place, so what it writes stays.
    Kept,
    Undone,
    /// Undone too, and so small that it adds little to the launch.
    Brief,
}

impl Rehearsal {
    /// The [work](super::sample) to hear. A launch of less is heard whole.
    fn budget(self) -> u64 {
        match self {
            Self::Kept | Self::Undone => 20_000_000,
            Self::Brief => 3_000_000,
        }
    }
}

/// Which blocks ran.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The launch `is_long` if all of it would keep the simulator for seconds.
    Sample {
        is_long: bool,
    },
    Whole,
}

pub struct Rehearsed {
    pub extent: Extent,
    /// Of the blocks that ran, and of those that were heard.
    pub(crate) lengths: Lengths,
    pub(crate) heard_lengths: Lengths,
    /// Memory as the rehearsal found it, if it was undone.
    pub(crate) before: Option<Snapshot>,
}

fn stage<'a, 'l>(
    launch: &'a Launch<'a>,
    card: &'a Card,
    settings: Settings,
    gauge: &'a Gauge,
    listener: &'l mut dyn Listener,
) -> (Grid<'a>, Audience<'l>) {
    let needs = Needs {
        instructions: true,
        sample: true,
        ..Needs::default()
    };
    let settings = Settings {
        seed: None,
        ..settings
    };
    let mut audience = Audience::default();
    audience.admit(listener, needs);
    (
        Grid::new(launch, card, settings, gauge, Some(needs)),
        audience,
    )
}

/// Runs `blocks` for the listener. If they may wait for others, all the rest run too, unheard.
pub fn replay(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    listener: &mut dyn Listener,
    blocks: Range<u64>,
) {
    let gauge = &Gauge::default();
    let (grid, audience) = stage(launch, card, settings, gauge, listener);
    let mut all = match launch.kernel.blocks_may_wait() {
        true => 0..grid.packs,
        false => blocks.clone(),
    };
    work(&grid, audience, &mut |_| {
        all.next().map(|block| match blocks.contains(&block) {
            true => (block, Attention::Full),
            false => (block, Attention::Hidden),
        })
    });
}

/// `None` if the kernel faulted. Blocks that may wait for each other run in order, heard or not.
pub fn rehearse(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    listener: &mut dyn Listener,
    rehearsal: Rehearsal,
) -> Option<Rehearsed> {
    let gauge = &Gauge::default();
    let (ref grid, audience) = stage(launch, card, settings, gauge, listener);
    let (blocks, mut heard) = (grid.packs, FxHashSet::default());
    let budget = rehearsal.budget();
    let (mut period, mut started) = (1, 0);
    let (mut done, mut most) = (0, 0);
    let outcome = work(grid, audience, &mut |work| {
        let turn = grid.next_block.fetch_add(1, Relaxed);
        (done, most) = (work, most.max(work - done));
        let block = if launch.kernel.blocks_may_wait() {
            // No block is left waiting if the only seat taken is this one's.
            if rehearsal == Rehearsal::Brief
                && work >= budget
                && grid.seats_taken.load(Relaxed) == 1
            {
                return None;
            }
            started = turn + 1;
            if turn == 1 && rehearsal != Rehearsal::Brief {
                period = (blocks * work / budget).clamp(1, blocks.div_ceil(2)) | 1;
            }
            if !turn.is_multiple_of(period) {
                return (turn < blocks).then_some((turn, Attention::Hidden));
            }
            (turn < blocks).then_some(turn)?
        } else if turn < blocks && (work < budget || turn == 1 && work < 2 * budget) {
            // However soon these stop, they are spread evenly, and follow no period of the grid's.
            // The first may be the only one, so it comes from within the grid, and block 0 is next.
            let turn = if turn < 2 { 1 - turn } else { turn };
            let place = ((turn as f64 * GOLDEN_RATIO).fract() * blocks as f64) as u64;
            (place..blocks)
                .chain(0..place)
                .find(|it| !heard.contains(it))?
        } else {
            return None;
        };
        heard.insert(block);
        Some((block, Attention::Full))
    });
    let is_whole = started >= blocks || heard.len() as u64 == blocks;
    let extent = if is_whole {
        Extent::Whole
    } else {
        // The costliest block may be the only one of its kind.
        let each = match heard.len() as u64 {
            count @ 2.. => (done - most) / (count - 1),
            _ => done,
        };
        Extent::Sample {
            is_long: blocks.saturating_mul(each) > LONG,
        }
    };
    outcome.fault.is_none().then_some(Rehearsed {
        extent,
        lengths: outcome.lengths,
        heard_lengths: outcome.heard_lengths,
        before: None,
    })
}
