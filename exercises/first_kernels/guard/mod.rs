//! A grid that is rounded up, and so has threads to spare.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Clip a sound of any length",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, block, limit) in [
        (1, 1_u32, 100),
        (5, 4, 300),
        (32, 32, 1),
        (33, 32, 500),
        (1000, 256, 750),
    ] {
        let grid = (n as u32).div_ceil(block);
        trial.case(
            format!("n = {n}, limit = {limit}, launched as <<<{grid}, {block}>>>"),
            || {
                let clean: Vec<i32> = input::floats(n, 1)
                    .iter()
                    .map(|x| (x * 1000.0) as i32)
                    .collect();
                let expected: Vec<i32> = clean.iter().map(|&x| x.clamp(-limit, limit)).collect();
                let (clean, fuzzy) = (DeviceBuffer::from_slice(&clean)?, poisoned::<i32>(n)?);
                // SAFETY: the launch is one-dimensional, and there is an output for each sample.
                unsafe {
                    launch!(module.fuzz<<<grid, block, 0, stream>>>(&clean, &fuzzy, limit))?;
                }
                Ok(verify::exact(&fuzzy.as_host_vec()?, &expected))
            },
        )?;
    }
    Ok(())
}
