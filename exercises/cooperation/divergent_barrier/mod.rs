//! A barrier that only some of a block's threads reach.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "A supper where not everyone is hungry",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Finding(Kind::BarrierDivergence),
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (tables, guests) in [(1, 1), (1, 10), (2, 33), (3, 128)] {
        let case = format!("guests = {guests}, launched as <<<{tables}, {guests}>>>");
        trial.case(case, || {
            let dishes = below(900, tables * guests, 1);
            let hungry = below(2, tables * guests, 2);
            let mirrored = dishes.chunks(guests).flat_map(|table| table.iter().rev());
            let helpings = mirrored.zip(&dishes).map(|(other, own)| other + own);
            let expected: Vec<u32> = helpings
                .zip(&hungry)
                .map(|(food, eats)| food * eats)
                .collect();
            let dishes = DeviceBuffer::from_slice(&dishes)?;
            let hungry = DeviceBuffer::from_slice(&hungry)?;
            let plates = poisoned::<u32>(expected.len())?;
            // SAFETY: each guest has a thread and a value in each buffer. No table is too large.
            unsafe {
                launch!(module.potluck<<<tables as u32, guests as u32, 0, stream>>>(
                    &dishes, &hungry, &plates,
                ))?;
            }
            Ok(verify::exact(&plates.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(30, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
