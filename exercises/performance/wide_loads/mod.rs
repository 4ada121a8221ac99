//! 16-byte loads, with every length of tail.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Read a rain gauge four values at a time",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Finding(Kind::OutOfBounds)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for n in [1_usize, 4, 6, 7, 128, 513, 10_003] {
        let hours = n.div_ceil(4);
        let grid = (hours as u32).div_ceil(128);
        trial.case(format!("n = {n}, launched as <<<{grid}, 128>>>"), || {
            // Quarters add up exactly, in any order.
            let readings: Vec<f32> = input::words(n, 1)
                .iter()
                .map(|word| (1 + word % 199) as f32 / 4.0)
                .collect();
            let expected: Vec<f32> = readings.chunks(4).map(|hour| hour.iter().sum()).collect();
            let (readings, hourly) = (
                DeviceBuffer::from_slice(&readings)?,
                poisoned::<f32>(hours)?,
            );
            // SAFETY: an allocation is aligned, and there is a total for each hour.
            unsafe {
                launch!(module.rainfall<<<grid, 128, 0, stream>>>(&readings, &hourly))?;
            }
            Ok(verify::exact(&hourly.as_host_vec()?, &expected))
        })?;
    }
    // There are 79 warps. Each needs one load, and the tail three more.
    trial.at_most(100, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
