//! Spare elements of a shared array that nothing has written.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "Mines that are not there",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Finding(Kind::Uninitialized),
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (rows, squares) in [(1, 1), (1, 9), (3, 33), (2, 127), (4, 128)] {
        let case = format!("squares = {squares}, launched as <<<{rows}, {squares}>>>");
        trial.case(case, || {
            let mines = below(2, rows * squares, 1);
            let mut expected: Vec<u32> = Vec::new();
            for row in mines.chunks(squares) {
                let around = |i: usize| &row[i.saturating_sub(1)..squares.min(i + 2)];
                expected.extend((0..squares).map(|i| around(i).iter().sum::<u32>()));
            }
            let mines = DeviceBuffer::from_slice(&mines)?;
            let clues = poisoned::<u32>(expected.len())?;
            // SAFETY: there is a thread and a clue for each square, and no row is too long.
            unsafe {
                launch!(module.minesweeper<<<rows as u32, squares as u32, 0, stream>>>(
                    &mines, &clues,
                ))?;
            }
            Ok(verify::exact(&clues.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(24, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
