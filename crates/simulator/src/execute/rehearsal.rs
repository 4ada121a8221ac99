//! Runs some of a launch's blocks for one listener, who takes them to stand for all.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use sim_events::{Listener, Needs};

use super::grid::Grid;
use super::resources::{Attention, Audience};
use super::worker::work;
use crate::card::Card;
use crate::gauge::Gauge;
use crate::launch::{Launch, Settings};
use crate::module::Contact;

/// In the units of [`sample`](super::sample). A launch that takes less is heard whole.
const WORK: u64 = 20_000_000;
const FEWEST_BLOCKS: u64 = 2;
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// False if the kernel faulted. Blocks that may wait for each other all run, heard or not.
pub fn rehearse(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    gauge: &Gauge,
    listener: &mut dyn Listener,
) -> bool {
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
    let (blocks, mut heard) = (grid.packs, BTreeSet::new());
    let mut period = 1;
    let outcome = work(grid, audience, &mut |work| {
        let turn = grid.next_block.fetch_add(1, Relaxed);
        let each = work / (heard.len() as u64).max(1);
        let block = if launch.kernel.contact != Contact::None {
            if turn == 1 {
                period = (blocks * each / WORK).clamp(1, blocks.div_ceil(FEWEST_BLOCKS)) | 1;
            }
            if !turn.is_multiple_of(period) {
                return (turn < blocks).then_some((turn, Attention::Hidden));
            }
            (turn < blocks).then_some(turn)?
        } else if turn < blocks && (work < WORK || turn < FEWEST_BLOCKS) {
            // However soon these stop, they are spread evenly, and follow no period of the grid's.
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
    outcome.fault.is_none()
}
