//! Three passes over an array, where one would do.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Develop a photo with a third of the traffic",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: None,
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, haze, grid, block) in [
        (1, 0_u32, 1_u32, 1_u32),
        (10, 100, 2, 2),
        (33, 7, 3, 32),
        (259, 200, 1, 7),
        (10_000, 40, 3, 64),
    ] {
        trial.case(
            format!("n = {n}, haze = {haze}, launched as <<<{grid}, {block}>>>"),
            || {
                let negative: Vec<u32> = input::words(n, 1).iter().map(|word| word >> 24).collect();
                let develop = |pixel: &u32| 255 - (2 * pixel).min(255).saturating_sub(haze);
                let expected: Vec<u32> = negative.iter().map(develop).collect();
                let (negative, print) = (DeviceBuffer::from_slice(&negative)?, poisoned::<u32>(n)?);
                // SAFETY: the launch is one-dimensional, and the pictures are equally large.
                unsafe {
                    launch!(module.develop<<<grid, block, 0, stream>>>(&negative, &print, haze))?;
                }
                Ok(verify::exact(&print.as_host_vec()?, &expected))
            },
        )?;
    }
    trial.at_most(1500, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    trial.at_most(1500, "sectors stored", |counters| {
        counters.global_store_sectors
    });
    Ok(())
}
