//! A maximum by a tree in shared memory, of values that are all negative.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Find a maximum with a whole block",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (stations, days) in [(1, 1), (3, 7), (4, 33), (6, 255), (2, 256)] {
        let case = format!("days = {days}, launched as <<<{stations}, 256>>>");
        trial.case(case, || {
            let frost = below(800, stations * days, 1);
            let mut readings: Vec<i32> = frost.iter().map(|&frost| -100 - frost as i32).collect();
            // A tree that drops an end of the array must not get away with it.
            readings[days - 1] = -42;
            readings[(stations - 1) * days] = -17;
            let maxima = readings
                .chunks(days)
                .flat_map(|station| station.iter().max());
            let expected: Vec<i32> = maxima.copied().collect();
            let readings = DeviceBuffer::from_slice(&readings)?;
            let records = poisoned::<i32>(expected.len())?;
            // SAFETY: each station has a block of 256, a record, and at most 256 readings.
            unsafe {
                launch!(module.warmest<<<stations as u32, 256, 0, stream>>>(
                    &readings, days, &records,
                ))?;
            }
            Ok(verify::exact(&records.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(32, "global load requests", |counters| {
        counters.global_load_requests
    });
    trial.at_most(100, "shared load requests", |counters| {
        counters.shared_load_requests
    });
    trial.at_most(0, "atomic requests", |counters| counters.atomic_requests);
    Ok(())
}
