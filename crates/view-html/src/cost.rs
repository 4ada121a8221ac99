//! The figures that the page derives from counters.

use indicatif::HumanCount;
use sim_report::{Counters, LineProfile};

/// One way in which a kernel can be slow.
pub struct Measure {
    pub heading: &'static str,
    /// What follows the figure beside a line of source: if it is one, and otherwise.
    units: [&'static str; 2],
    /// The figure is the first of these divided by the second.
    ratio: fn(&Counters) -> (u64, u64),
    /// The work that a better access or branch would not need.
    pub waste: fn(&Counters) -> u64,
}

impl Measure {
    pub fn with_unit(&self, figure: f64) -> String {
        let figure = rounded(figure);
        format!("{figure}{}", self.units[usize::from(figure != "1")])
    }

    /// `None` if nothing of this kind happened.
    pub fn of(&self, counters: &Counters) -> Option<f64> {
        let (amount, occasions) = (self.ratio)(counters);
        (occasions > 0).then(|| amount as f64 / occasions as f64)
    }
}

pub const MEASURES: [Measure; 5] = [
    Measure {
        heading: "sectors per global request",
        units: [" sector", " sectors"],
        ratio: |c| (c.global_sectors(), c.global_requests()),
        waste: |c| c.global_excess_sectors,
    },
    Measure {
        heading: "wavefronts per shared request",
        units: [" wavefront", " wavefronts"],
        ratio: |c| (c.shared_wavefronts(), c.shared_requests()),
        waste: |c| c.bank_conflicts,
    },
    Measure {
        heading: "passes per constant request",
        units: [" pass", " passes"],
        ratio: |c| (c.constant_passes, c.constant_requests),
        waste: |c| c.constant_passes.saturating_sub(c.constant_requests),
    },
    Measure {
        heading: "lanes waiting per atomic",
        units: [" waiting"; 2],
        ratio: |c| (c.atomic_collisions, c.atomic_requests),
        waste: |c| c.atomic_collisions,
    },
    Measure {
        heading: "% of branches divergent",
        units: ["% divergent"; 2],
        ratio: |c| (100 * c.divergent_branches, c.branches),
        waste: |c| c.divergent_branches,
    },
];

pub fn waste(counters: &Counters) -> u64 {
    MEASURES
        .iter()
        .map(|measure| (measure.waste)(counters))
        .sum()
}

/// Orders lines by how much they deserve a look: by waste, then by their costliest request.
pub fn interest(line: &LineProfile) -> (u64, Option<u32>) {
    let costs = line.accesses.iter().map(|access| access.cost);
    (waste(&line.counters), costs.max())
}

/// To one decimal place, unless that is zero.
pub fn rounded(figure: f64) -> String {
    format!("{figure:.1}").trim_end_matches(".0").to_owned()
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    HumanCount(count).to_string()
}

/// The style of a bar that is `part / whole` full.
pub fn bar(part: f64, whole: f64) -> String {
    let share = if whole > 0.0 { part / whole } else { 0.0 };
    format!("--fill: {:.1}%", 100.0 * share)
}
