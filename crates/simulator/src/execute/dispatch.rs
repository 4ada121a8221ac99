//! Plans a launch: on how many cores its blocks run, in what order, and who hears each.
//!
//! With a [sample](super::sample), the chosen blocks run first, on one core, and the rest on all the
//! cores, unheard. That would not do for blocks that wait for each other, or for an observer that
//! hears everything. Then one core runs all the blocks in their order.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use sim_events::{Listener, Needs, Watch};
use sim_report::Sample;

use super::grid::{Grid, blocks_per_pack};
use super::resources::{Attention, Audience};
use super::sample::Sampler;
use super::shuffle::block_at;
use super::worker::{Outcome, work};
use crate::card::Card;
use crate::gauge::Gauge;
use crate::launch::{Launch, Report, Settings};
use crate::module::Contact;

/// Leaves the report's `observed` for the watches to fill, but for its `sample`.
pub fn run(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    gauge: &Gauge,
    watches: &mut [Box<dyn Watch + '_>],
) -> Report {
    let needs = watches.iter().map(|watch| watch.needs()).reduce(Needs::and);
    let grid = &Grid::new(launch, card, settings, gauge, needs);
    let mut audiences: Vec<_> = (0..grid.cores).map(|_| Audience::default()).collect();
    for watch in watches {
        let needs = watch.needs();
        let listeners: Vec<&mut dyn Listener> = watch.listeners(grid.cores);
        assert_eq!(listeners.len(), grid.cores, "each core needs a listener");
        for (audience, listener) in audiences.iter_mut().zip(listeners) {
            audience.admit(listener, needs);
        }
    }
    if !grid.needs.sample {
        return report(on_every_core(grid, audiences, Attention::Full, &[]), None);
    }

    let audience = audiences.remove(0);
    let per_pack = blocks_per_pack(launch);
    let mut sampler = Sampler::new(launch.shape.grid, per_pack);
    let keeps_order =
        audience.hears_every_block() || launch.kernel.blocks_may_wait() || settings.seed.is_some();
    let mut outcomes = vec![on_one_core(grid, audience, &mut sampler, keeps_order)];

    let chosen = sampler.into_chosen();
    let (blocks, per_pack) = (launch.shape.blocks(), u64::from(per_pack));
    let first_fault = grid.first_fault.load(Relaxed);
    let has_gaps = (chosen.last()).is_some_and(|&last| last >= chosen.len() as u64);
    if has_gaps && !keeps_order {
        let rest = &Grid::new(launch, card, settings, gauge, None);
        rest.printed_bytes
            .store(grid.printed_bytes.load(Relaxed), Relaxed);
        if first_fault != u64::MAX {
            rest.first_fault.store(first_fault / per_pack, Relaxed);
        }
        let nobody = (0..rest.cores).map(|_| Audience::default()).collect();
        outcomes.extend(on_every_core(rest, nobody, Attention::None, &chosen));
    }
    let blocks_in = |pack: &u64| per_pack.min(blocks - pack * per_pack);
    let checked = chosen.iter().map(blocks_in).sum();
    report(outcomes, has_gaps.then_some(Sample { checked, blocks }))
}

/// The block that starts at `place` in the launch's order.
fn block_in_order(grid: &Grid<'_>, place: u64) -> u64 {
    let Some(seed) = grid.seed else { return place };
    // A GPU starts blocks roughly by their numbers, and those that wait for a lower one rely on it.
    let window = match grid.launch.kernel.contact {
        Contact::None => grid.packs,
        _ => grid.resident_blocks as u64,
    };
    block_at(place, grid.packs, window, seed)
}

/// Runs all the packs but those that are `done`, which are sorted.
fn on_every_core(
    grid: &Grid<'_>,
    mut audiences: Vec<Audience<'_>>,
    attention: Attention,
    done: &[u64],
) -> Vec<Outcome> {
    let next = |_work: u64| {
        let places = std::iter::repeat_with(|| grid.next_block.fetch_add(1, Relaxed));
        let place = places
            .take_while(|&place| place < grid.packs.min(grid.first_fault.load(Relaxed)))
            .find(|place| done.binary_search(place).is_err())?;
        Some((block_in_order(grid, place), attention))
    };
    let run = |audience| work(grid, audience, &mut { next });
    thread::scope(|scope| {
        let own = audiences.remove(0);
        // A helper that the system will not start only leaves more for the others.
        let spawn = |audience| {
            thread::Builder::new()
                .spawn_scoped(scope, move || run(audience))
                .ok()
        };
        let helpers: Vec<_> = audiences.into_iter().filter_map(spawn).collect();
        let own = run(own);
        let joined = helpers.into_iter().map(|helper| {
            helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.chain([own]).collect()
    })
}

/// Runs the blocks that `sampler` chooses and, if it `keeps_order`, those between them.
fn on_one_core(
    grid: &Grid<'_>,
    audience: Audience<'_>,
    sampler: &mut Sampler,
    keeps_order: bool,
) -> Outcome {
    let per_pack = u64::from(blocks_per_pack(grid.launch));
    let outside = match grid.launch.kernel.contact {
        Contact::Ordered => Attention::Ordering,
        _ => Attention::None,
    };
    let mut heard = 0..0;
    work(grid, audience, &mut |work| {
        let mut place = grid.next_block.load(Relaxed);
        if place >= heard.end {
            let start = sampler.next(work)? * per_pack;
            heard = start..grid.packs.min(start + per_pack);
        }
        if !keeps_order {
            place = place.max(heard.start);
        }
        grid.next_block.store(place + 1, Relaxed);
        let attention = match heard.contains(&place) {
            true => Attention::Full,
            false => outside,
        };
        Some((block_in_order(grid, place), attention))
    })
}

/// The lowest block's fault is the one reported, so that it does not depend on timing.
fn report(outcomes: Vec<Outcome>, sample: Option<Sample>) -> Report {
    let mut report = Report::default();
    report.observed.sample = sample;
    let (mut printed, mut first_fault) = (Vec::new(), u64::MAX);
    for outcome in outcomes {
        printed.extend(outcome.printed);
        report.lengths.absorb(outcome.lengths);
        if let Some((block, finding)) = outcome.fault.filter(|(block, _)| *block < first_fault) {
            (first_fault, report.fault) = (block, Some(*finding));
            report.assertions = outcome.assertions;
        }
    }
    printed.sort_by_key(|(block, _)| *block);
    report.printed = printed.into_iter().flat_map(|(_, text)| text).collect();
    report
}
