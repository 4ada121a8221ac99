//! Every thread of a block reads what all the others have fetched.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Post a value for the whole block to read",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (heats, runners) in [(1, 1), (1, 8), (2, 33), (5, 100), (3, 128)] {
        let case = format!("runners = {runners}, launched as <<<{heats}, {runners}>>>");
        trial.case(case, || {
            let times = below(500, heats * runners, 1);
            let mut expected = Vec::new();
            for heat in times.chunks(runners) {
                let ahead_of = |time| heat.iter().filter(|&rival| rival < time).count() as u32;
                expected.extend(heat.iter().map(|time| 1 + ahead_of(time)));
            }
            let times = DeviceBuffer::from_slice(&times)?;
            let places = poisoned::<u32>(expected.len())?;
            // SAFETY: there is a thread and a place for each time, and no heat is too large.
            unsafe {
                launch!(module.photo_finish<<<heats as u32, runners as u32, 0, stream>>>(
                    &times, &places,
                ))?;
            }
            Ok(verify::exact(&places.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(24, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
