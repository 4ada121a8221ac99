//! A run of values for each thread, or one value of each run.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Share out an array the way a warp likes it",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Wrong),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, grid, block) in [(1, 1, 32), (259, 2, 32), (1000, 3, 96), (4096, 2, 64)] {
        trial.case(
            format!("n = {n}, launched as <<<{grid}, {block}>>>"),
            || {
                let samples = input::floats(n, 1);
                let expected: Vec<f32> = samples.iter().map(|x| x.clamp(-0.9, 0.9)).collect();
                let (samples, out) = (DeviceBuffer::from_slice(&samples)?, poisoned::<f32>(n)?);
                // SAFETY: the launch is one-dimensional, and `out` is as long as `samples`.
                unsafe {
                    launch!(module.clip<<<grid, block, 0, stream>>>(&samples, &out))?;
                }
                Ok(verify::exact(&out.as_host_vec()?, &expected))
            },
        )?;
    }
    // The 4,096 samples fill 512 sectors.
    trial.at_most(600, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    trial.at_most(600, "sectors stored", |counters| {
        counters.global_store_sectors
    });
    Ok(())
}
