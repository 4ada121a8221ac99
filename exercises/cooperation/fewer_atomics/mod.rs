//! An atomic for each warp, in place of one for each thing counted.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Count sheep without a queue",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

const SHEEP: u32 = 1;

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (n, grid) in [(1, 1), (33, 1), (385, 2), (4000, 3)] {
        let case = format!("animals = {n}, launched as <<<{grid}, 128>>>");
        trial.case(case, || {
            let mut animals = below(4, n, 1);
            animals[n - 1] = SHEEP;
            let expected = [animals.iter().filter(|&&animal| animal == SHEEP).count() as u32];
            let animals = DeviceBuffer::from_slice(&animals)?;
            let count = DeviceBuffer::from_slice(&[0_u32])?;
            // SAFETY: the warps are whole, and `count` holds 0.
            unsafe {
                launch!(module.count_sheep<<<grid, 128, 0, stream>>>(&animals, &count))?;
            }
            Ok(verify::exact(&count.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(24, "atomic requests", |counters| counters.atomic_requests);
    trial.at_most(0, "atomic collisions", |counters| {
        counters.atomic_collisions
    });
    trial.at_most(250, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
