//! A sum by threads, then warps, then blocks.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "A dot product of any length",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Wrong),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (sweets, grid) in [(1, 1), (33, 2), (256, 2), (385, 3), (3000, 3)] {
        let case = format!("sweets = {sweets}, launched as <<<{grid}, 128>>>");
        trial.case(case, || {
            let (weights, prices) = (quarters(sweets, 1), quarters(sweets, 2));
            let expected: f32 = weights.iter().zip(&prices).map(|(w, p)| w * p).sum();
            let weights = DeviceBuffer::from_slice(&weights)?;
            let prices = DeviceBuffer::from_slice(&prices)?;
            let subtotals = poisoned::<f32>(grid)?;
            // SAFETY: blocks are four warps, each has a subtotal, and the inputs are equally long.
            unsafe {
                launch!(module.pick_and_mix<<<grid as u32, 128, 0, stream>>>(
                    &weights, &prices, &subtotals,
                ))?;
            }

            let subtotals = subtotals.as_host_vec()?;
            let total: f32 = subtotals.iter().sum();
            let complaint = format!("The subtotals {subtotals:?} make {total}, not {expected}.");
            Ok(verify::written(&subtotals).and(verify::that(total == expected, complaint)))
        })?;
    }
    trial.at_most(400, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}

/// Multiples of ¼, up to 4. No sum of their products rounds here, so every order gives one answer.
fn quarters(count: usize, seed: u32) -> Vec<f32> {
    below(16, count, seed)
        .iter()
        .map(|&n| (n + 1) as f32 / 4.0)
        .collect()
}
