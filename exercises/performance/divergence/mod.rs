//! Three long arms of a branch, taken by neighbouring elements.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Scramble locks with warps that agree",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::OverBudget),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (locks, turns) in [(1, 1_u32), (11, 2), (32, 7), (33, 3), (1000, 100)] {
        let n = 3 * locks;
        let grid = (n as u32).div_ceil(96);
        trial.case(
            format!("{n} dials, turns = {turns}, launched as <<<{grid}, 96>>>"),
            || {
                let dials = input::words(n, 1);
                let spin = |i| (0..turns).fold(dials[i], |x, _| turn(i % 3, x));
                let expected: Vec<u32> = (0..n).map(spin).collect();
                let (dials, scrambled) = (DeviceBuffer::from_slice(&dials)?, poisoned::<u32>(n)?);
                // SAFETY: there is a thread and an output for each dial.
                unsafe {
                    launch!(module.scramble<<<grid, 96, 0, stream>>>(&dials, &scrambled, turns))?;
                }
                Ok(verify::exact(&scrambled.as_host_vec()?, &expected))
            },
        )?;
    }
    // A few warps may straddle the end of the locks, or two kinds of dial.
    trial.at_most(20, "divergent branches", |counters| {
        counters.divergent_branches
    });
    // Running every arm in every thread has no divergence, and costs just as much.
    trial.at_most(60_000, "warp instructions", |counters| {
        counters.instructions
    });
    Ok(())
}

fn turn(dial: usize, x: u32) -> u32 {
    match dial {
        0 => x.rotate_left(5).wrapping_mul(77),
        1 => (x ^ (x >> 7)).wrapping_add(1234),
        _ => x.wrapping_mul(x | 1) ^ 0x5a5a,
    }
}
