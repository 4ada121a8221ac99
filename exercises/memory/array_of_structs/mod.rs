//! A stride in disguise: a thread for each struct.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::SpeedUp,
    summary: "Tint pixels without wasting sectors",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::OverBudget,
    tempting_fails: Some(Reason::Wrong),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for pixels in [1_usize, 43, 128, 129, 1000] {
        let grid = pixels.div_ceil(128) as u32;
        let case = format!("pixels = {pixels}, launched as <<<{grid}, 128>>>");
        trial.case(case, || {
            let photo: Vec<f32> = input::floats(3 * pixels, 1)
                .iter()
                .map(|x| x.abs())
                .collect();
            let gains = [1.25, 0.75, 0.5].iter().cycle();
            let expected: Vec<f32> = photo.iter().zip(gains).map(|(x, gain)| x * gain).collect();
            let photo = DeviceBuffer::from_slice(&photo)?;
            let tinted = poisoned::<f32>(expected.len())?;
            // SAFETY: blocks are of 128, each pixel has a thread, and the buffers are equally long.
            unsafe {
                launch!(module.sunset<<<grid, 128, 0, stream>>>(&photo, &tinted))?;
            }
            Ok(verify::exact(&tinted.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(450, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    trial.at_most(450, "sectors stored", |counters| {
        counters.global_store_sectors
    });
    Ok(())
}
