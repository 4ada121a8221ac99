//! A stencil that reads from a shared tile with a halo.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Load a stencil's inputs once",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Wrong),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for houses in [1_usize, 20, 128, 129, 261, 1000] {
        let grid = houses.div_ceil(128) as u32;
        let case = format!("houses = {houses}, launched as <<<{grid}, 128>>>");
        trial.case(case, || {
            let dogs: Vec<u32> = below(5, houses, 1).iter().map(|dogs| dogs + 1).collect();
            let earshot = |house: usize| &dogs[house.saturating_sub(8)..houses.min(house + 9)];
            let expected: Vec<u32> = (0..houses)
                .map(|house| earshot(house).iter().sum())
                .collect();
            let dogs = DeviceBuffer::from_slice(&dogs)?;
            let heard = poisoned::<u32>(expected.len())?;
            // SAFETY: blocks are of 128, and each house has a thread and an output.
            unsafe {
                launch!(module.barking<<<grid, 128, 0, stream>>>(&dogs, &heard))?;
            }
            Ok(verify::exact(&heard.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(250, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    Ok(())
}
