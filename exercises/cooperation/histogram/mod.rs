//! A histogram in shared memory, with more bins than threads.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Count birthdays in shared bins",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (schools, pupils) in [(1, 1), (1, 23), (3, 129), (2, 700)] {
        let case = format!("pupils = {pupils}, launched as <<<{schools}, 128>>>");
        trial.case(case, || {
            let mut birthdays = below(366, schools * pupils, 1);
            // Both ends of the calendar are always in use.
            (birthdays[0], birthdays[pupils / 2], birthdays[pupils - 1]) = (365, 0, 365);
            let mut expected = Vec::new();
            for school in birthdays.chunks(pupils) {
                let born_on = |day| school.iter().filter(|&other| other == day).count() as u32;
                expected.extend(school.iter().map(|day| born_on(day) - 1));
            }
            let birthdays = DeviceBuffer::from_slice(&birthdays)?;
            let twins = poisoned::<u32>(expected.len())?;
            // SAFETY: each school has a block of 128, and each pupil an output and a valid day.
            unsafe {
                launch!(module.birthday_twins<<<schools as u32, 128, 0, stream>>>(
                    &birthdays, pupils, &twins,
                ))?;
            }
            Ok(verify::exact(&twins.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(200, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
