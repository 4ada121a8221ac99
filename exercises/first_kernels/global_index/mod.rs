//! Several blocks, with exactly one thread for each element.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Price more parcels than one block can",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Panic)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (grid, block) in [(1_u32, 1_u32), (2, 4), (5, 1), (3, 33), (4, 256)] {
        let n = (grid * block) as usize;
        trial.case(
            format!("n = {n}, launched as <<<{grid}, {block}>>>"),
            || {
                let grams: Vec<u32> = input::words(n, 1)
                    .iter()
                    .map(|word| word % 20_000)
                    .collect();
                let expected: Vec<u32> = grams.iter().map(|grams| 50 + 3 * grams).collect();
                let (grams, prices) = (DeviceBuffer::from_slice(&grams)?, poisoned::<u32>(n)?);
                // SAFETY: there is a thread and a price for each parcel.
                unsafe {
                    launch!(module.postage<<<grid, block, 0, stream>>>(&grams, &prices))?;
                }
                Ok(verify::exact(&prices.as_host_vec()?, &expected))
            },
        )?;
    }
    Ok(())
}
