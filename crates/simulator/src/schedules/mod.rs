//! Runs a launch in several orders, and finds the buffers whose contents depend on the order.
//!
//! Each trial starts from a copy of memory, which is put back afterwards. So the launch that the
//! program asked for sees no trace of them.

mod writers;

use std::num::NonZero;

use sim_events::{LaunchView, Watch};
use sim_report::{Finding, Kind};

use self::writers::{Writers, Writing};
use crate::card::Card;
use crate::execute;
use crate::gauge::Gauge;
use crate::launch::{Launch, Settings};
use crate::snapshot::{Difference, Snapshot};

/// How far apart two results may be, beside the largest, and still be put down to rounding.
const ROUNDING: f64 = 1e-3;

/// A finding for each buffer that some seed leaves different, and for the first seed that faults.
pub fn compare(
    launch: &Launch<'_>,
    card: &Card,
    settings: Settings,
    gauge: &Gauge,
) -> Vec<Finding> {
    // What a kernel has freed cannot be put back, and `malloc` gives new addresses each time.
    if settings.schedules == 0 || launch.kernel.uses_heap {
        return Vec::new();
    }
    gauge.expect(
        launch
            .shape
            .blocks()
            .saturating_mul(u64::from(settings.schedules) + 1),
    );
    let memory = &launch.module.variables.memory;
    let fault_of = |seed, watches: &mut [Box<dyn Watch + '_>]| {
        let settings = Settings {
            seed,
            cores: NonZero::<usize>::MIN,
            ..settings
        };
        execute::run(launch, card, settings, gauge, watches).fault
    };
    let before = Snapshot::of(memory.live());
    let usual = fault_of(None, &mut []).is_none().then(|| before.again());
    before.restore();
    // The launch itself is about to report its fault.
    let Some(mut usual) = usual else {
        return Vec::new();
    };

    let mut findings = Vec::new();
    for seed in 1..=u64::from(settings.schedules) {
        let fault = fault_of(Some(seed), &mut []);
        let differences = usual.take_differing();
        before.restore();
        if let Some(fault) = fault {
            let message = format!("in another order, {}", fault.message);
            let help = format!("{}. {}", fault.help, how_to_repeat(seed));
            findings.push(Finding {
                message,
                help,
                ..fault
            });
            break;
        }
        for difference in differences {
            // The write may happen in only one of the two orders.
            let writing = [Some(seed), None].into_iter().find_map(|seed| {
                let mut writers = Writers::of(difference.address(), &launch.module.program);
                fault_of(seed, &mut [Box::new(&mut writers)]);
                before.restore();
                writers.into_writing(launch)
            });
            findings.extend(writing.map(|writing| finding(launch, &difference, writing, seed)));
        }
    }
    findings
}

fn how_to_repeat(seed: u64) -> String {
    format!("`--schedule-seed {seed}` or WARPLAB_SCHEDULE_SEED={seed} repeats that order")
}

fn finding(launch: &Launch<'_>, difference: &Difference, writing: Writing, seed: u64) -> Finding {
    let Writing {
        mut site, bytes, ..
    } = writing;
    let allocation = &difference.allocation;
    let buffer = launch.name_global(&allocation.kind, allocation.start, allocation.bytes);
    let offset = difference.offset - difference.offset % bytes;
    let [usual, other] = writing.float.map_or_else(
        || {
            difference
                .as_integers(offset, bytes)
                .map(|bits| format!("{bits:#x}"))
        },
        |float| {
            difference
                .as_floats(offset, float)
                .map(|value| float.show(value))
        },
    );
    let address = allocation.start + offset as u64;
    let place = launch.buffer_at(address).map_or_else(
        || format!("byte {offset}"),
        |buffer| buffer.place(address, bytes as u32),
    );
    site.action = format!(
        "is the last to write {place}, which ends as {usual} in the usual order and as \
         {other} with seed {seed}"
    );
    let is_rounding = writing.float.map_or(writing.is_sum, |float| {
        let [usual, other] = difference.as_floats(offset, float);
        writing.is_sum && (usual - other).abs() <= ROUNDING * writing.magnitude
            || difference.relative_size(float) <= ROUNDING
    });
    let (kind, message, advice) = match is_rounding {
        true => (
            Kind::FloatOrder,
            format!("the rounding in {buffer} depends on the order of atomic float additions"),
            "this is no mistake: float addition is not associative, so a GPU too gives other last \
             digits on each run. Compare with a tolerance; or, for the same bits every time, write \
             partial sums to a buffer and add them in a fixed order",
        ),
        false => (
            Kind::OrderDependent,
            format!("what {buffer} holds depends on the order in which threads run"),
            "a GPU may take either order. Mend any race first. If atomics hand out the places, a \
             scan gives fixed ones; and if any order will do, use `--allow order-dependent`",
        ),
    };
    Finding {
        kind,
        message,
        site,
        earlier: None,
        help: format!("{advice}. {}", how_to_repeat(seed)),
        count: 1,
    }
}
