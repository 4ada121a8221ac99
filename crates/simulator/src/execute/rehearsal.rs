//! Runs some of a launch's blocks for one listener, who takes them to stand for all.

use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;
use sim_events::{Listener, Needs};

use super::grid::Grid;
use super::resources::{Attention, Audience};
use super::worker::work;
use crate::card::Card;
use crate::gauge::Gauge;
use crate::launch::{Launch, Settings};
use crate::module::Contact;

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
pub enum Rehearsed {
    /// The launch `is_long` if all of it would keep the simulator for seconds.
    Sample {
        is_long: bool,
    },
    Whole,
}

/// `None` if the kernel faulted. Blocks that may wait for each other run in order, heard or not.
pub fn rehearse(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    gauge: &Gauge,
    listener: &mut dyn Listener,
    rehearsal: Rehearsal,
) -> Option<Rehearsed> {
    let needs = Needs {
        instructions: true,
        sample: true,
        ..Needs::default()
    };
    let settings = Settings {
        seed: None,
        ..settings
    };
    let grid = &Grid::new(launch, card, settings, gauge, Some(needs));
    let mut audience = Audience::default();
    audience.admit(listener, needs);
    let (blocks, mut heard) = (grid.packs, FxHashSet::default());
    let budget = rehearsal.budget();
    let (mut period, mut started, mut each) = (1, 0, 0);
    let outcome = work(grid, audience, &mut |work| {
        let turn = grid.next_block.fetch_add(1, Relaxed);
        each = work / (heard.len() as u64).max(1);
        let block = if launch.kernel.contact != Contact::None {
            // No block is left waiting if the only seat taken is this one's.
            if rehearsal == Rehearsal::Brief
                && work >= budget
                && grid.seats_taken.load(Relaxed) == 1
            {
                return None;
            }
            started = turn + 1;
            if turn == 1 && rehearsal != Rehearsal::Brief {
                period = (blocks * each / budget).clamp(1, blocks.div_ceil(2)) | 1;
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
    let rehearsed = if is_whole {
        Rehearsed::Whole
    } else {
        Rehearsed::Sample {
            is_long: blocks.saturating_mul(each) > LONG,
        }
    };
    outcome.fault.is_none().then_some(rehearsed)
}
