//! Grids whose size has nothing to do with the data's.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Count fairy lights with too few threads",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, grid, block) in [
        (1, 1_u32, 1_u32),
        (10, 2, 2),
        (33, 3, 32),
        (259, 1, 7),
        (10_000, 3, 64),
    ] {
        trial.case(
            format!("n = {n}, launched as <<<{grid}, {block}>>>"),
            || {
                let strings = input::words(n, 1);
                let expected: Vec<u32> = strings.iter().map(|string| string.count_ones()).collect();
                let (strings, lit) = (DeviceBuffer::from_slice(&strings)?, poisoned::<u32>(n)?);
                // SAFETY: the launch is one-dimensional, and there is a count for each string.
                unsafe {
                    launch!(module.count_lights<<<grid, block, 0, stream>>>(&strings, &lit))?;
                }
                Ok(verify::exact(&lit.as_host_vec()?, &expected))
            },
        )?;
    }
    // One thread doing it all, or a run of strings for each thread, loads a sector for every
    // string.
    trial.at_most(1600, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    Ok(())
}
