//! Private tallies in shared memory, where the data chooses the word.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Keep tallies without bank conflicts",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (players, turns) in [(1_usize, 1), (31, 5), (65, 9), (128, 20)] {
        let grid = players.div_ceil(64) as u32;
        let case = format!("players = {players}, rolls = {turns}, launched as <<<{grid}, 64>>>");
        trial.case(case, || {
            let rolls = below(8, players * turns, 1);
            let score = |player| {
                let mut tallies = [0_u32; 8];
                for &face in rolls.iter().skip(player).step_by(players) {
                    tallies[face as usize] += 1;
                }
                tallies.into_iter().fold(0, u32::max)
            };
            let expected: Vec<u32> = (0..players).map(score).collect();
            let rolls = DeviceBuffer::from_slice(&rolls)?;
            let scores = poisoned::<u32>(expected.len())?;
            // SAFETY: blocks are of 64, each player has a thread and a score. Rolls are below 8.
            unsafe {
                launch!(module.of_a_kind<<<grid, 64, 0, stream>>>(&rolls, players, &scores))?;
            }
            Ok(verify::exact(&scores.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(0, "bank conflicts", |counters| counters.bank_conflicts);
    trial.at_most(160, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
