//! `--trace`: the block to step through, and the blocks of a race.

use driver::{Observation, Reports, Tracing};
use lab::report::{Report, Run};
use lab::{Error, Result};
use lab_verify::redirect;
use sim_report::{Finding, LaunchReport};
use util_text::parse;

/// The report's name, if `--report` gives none.
pub const DEFAULT_PAGE: &str = "trace.html";
/// Each takes another run.
const MOST_RACES: usize = 4;

/// Reads `3`, `1,2`, `1x2x0` or `(1, 2, 0)`.
pub fn parse_block(text: &str) -> std::result::Result<[u32; 3], String> {
    let inside = text.trim().trim_start_matches('(').trim_end_matches(')');
    let indices: Vec<&str> = inside.split(['x', 'X', '×', ',']).collect();
    if indices.len() > 3 {
        return Err("a block has at most three indices, as in 1,2,0".to_owned());
    }
    if (inside.split(',').skip(1)).any(|index| index.len() == 3 && index.starts_with('0')) {
        return Err("a comma parts indices here: write a thousand as 1000".to_owned());
    }
    let mut block = [0; 3];
    for (index, text) in block.iter_mut().zip(indices) {
        *index = parse::count(0..=i32::MAX as usize)(text)
            .map_err(|cause| format!("{cause}. Name a block by its indices: 3, or 1,2"))?
            as u32;
    }
    Ok(block)
}

/// Refuses a traced block that lies in none of `grids`.
pub fn require_block(
    observation: &Observation,
    grids: impl IntoIterator<Item = [u32; 3]>,
) -> Result<()> {
    let Some(Tracing::Block(block)) = observation.tracing else {
        return Ok(());
    };
    let grids = Vec::from_iter(grids);
    if (grids.iter()).any(|grid| (0..3).all(|axis| block[axis] < grid[axis])) {
        return Ok(());
    }
    let blocks = |grid: &&[u32; 3]| grid.iter().map(|&it| u128::from(it)).product::<u128>();
    let cause = match grids.iter().max_by_key(blocks) {
        Some([x, y, z]) => format!(
            "the grid is {x}x{y}x{z}, so its last block is {},{},{}",
            x - 1,
            y - 1,
            z - 1
        ),
        None => "no kernel was launched".to_owned(),
    };
    let [x, y, z] = block;
    Err(Error::Input(format!(
        "--trace: there is no block {x},{y},{z}: {cause}"
    )))
}

/// The grids of the launches that were watched for a block to trace.
pub fn grids(report: &Report) -> impl Iterator<Item = [u32; 3]> {
    let kernels = report.runs.iter().flat_map(|run| &run.kernels);
    kernels.flat_map(|it| &it.traces).map(|trace| trace.grid)
}

/// Adds a trace of each kernel's first race, which was not known until the kernel had run.
///
/// `again` repeats a row's work, given the row and how many of its variant came before, and gives
/// what the simulator saw. What it prints is discarded.
pub fn add_races(
    report: &mut Report,
    observation: &Observation,
    mut again: impl FnMut(&Run, usize, Reports) -> Option<Vec<LaunchReport>>,
) {
    // A fault has left the device unusable.
    if report.runs.iter().any(|run| run.time.is_none()) {
        return;
    }
    let mut races = Vec::new();
    for (row, run) in report.runs.iter().enumerate() {
        for (index, kernel) in run.kernels.iter().enumerate() {
            let race =
                (kernel.findings.iter().chain(&kernel.warnings)).find(|it| it.kind.is_race());
            let is_traced = kernel.traces.iter().any(|trace| !trace.races.is_empty());
            races.extend(
                race.filter(|_| !is_traced)
                    .map(|it| (row, index, blocks(it))),
            );
        }
    }
    for (row, index, blocks) in races.into_iter().take(MOST_RACES) {
        let reports = driver::observe(Observation {
            tracing: Some(Tracing::Race(blocks)),
            profile: false,
            schedules: 0,
            ..observation.clone()
        });
        let (earlier, run) = (&report.runs[..row], &report.runs[row]);
        let earlier = earlier.iter().filter(|it| it.variant == run.variant);
        let seen = redirect::to_nowhere(|| again(run, earlier.count(), reports));
        let kernel = &mut report.runs[row].kernels[index];
        let same = (seen.into_iter().flatten()).find(|it| it.kernel == kernel.kernel);
        kernel
            .traces
            .extend(same.into_iter().flat_map(|it| it.traces));
        driver::observe(observation.clone());
    }
}

fn blocks(race: &Finding) -> Vec<[u32; 3]> {
    let sites = race.earlier.iter().chain([&race.site]);
    let mut blocks = Vec::from_iter(sites.map(|site| site.thread.block));
    blocks.dedup();
    blocks
}
