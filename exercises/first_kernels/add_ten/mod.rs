//! One thread for each value, in a single block.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Give each thread one value",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(cli_tutor::Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for n in [1, 4, 33, 259] {
        trial.case(format!("launched as <<<1, {n}>>>"), || {
            let values = input::below(1000, n, 1);
            let expected: Vec<u32> = values.iter().map(|value| value + 10).collect();
            let (values, out) = (DeviceBuffer::from_slice(&values)?, poisoned::<u32>(n)?);
            // SAFETY: there is a thread and an output for each value.
            unsafe {
                launch!(module.add_ten<<<1, n as u32, 0, stream>>>(&values, &out))?;
            }
            Ok(verify::exact(&out.as_host_vec()?, &expected))
        })?;
    }
    Ok(())
}
