//! An output that is one element shorter than its input.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "Cut the planks for a fence",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Finding(Kind::Panic),
    tempting_fails: Some(Reason::Finding(Kind::OutOfBounds)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, block) in [(2, 2_u32), (5, 4), (32, 32), (34, 32), (1000, 256)] {
        let grid = (n as u32).div_ceil(block);
        trial.case(
            format!("{n} posts, launched as <<<{grid}, {block}>>>"),
            || {
                let expected: Vec<u32> = input::words(n - 1, 1)
                    .iter()
                    .map(|word| 100 + word % 199)
                    .collect();
                let mut posts = vec![40];
                for (i, plank) in expected.iter().enumerate() {
                    posts.push(posts[i] + plank);
                }
                let (posts, planks) = (DeviceBuffer::from_slice(&posts)?, poisoned::<u32>(n - 1)?);
                // SAFETY: the launch is one-dimensional, and there is a plank for each gap.
                unsafe {
                    launch!(module.cut_planks<<<grid, block, 0, stream>>>(&posts, &planks))?;
                }
                Ok(verify::exact(&planks.as_host_vec()?, &expected))
            },
        )?;
    }
    Ok(())
}
