//! Shared memory that is written again in every round.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "Fairy lights that only usually work",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Finding(Kind::Race),
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (wreaths, bulbs, ticks) in [(1, 3, 1_u32), (1, 12, 5), (2, 33, 6), (3, 128, 11)] {
        let case =
            format!("bulbs = {bulbs}, ticks = {ticks}, launched as <<<{wreaths}, {bulbs}>>>");
        trial.case(case, || {
            let before = below(1 << 24, wreaths * bulbs, 1);
            let rings = before.chunks(bulbs);
            let expected: Vec<u32> = rings.flat_map(|ring| twinkle(ring, ticks)).collect();
            let before = DeviceBuffer::from_slice(&before)?;
            let after = poisoned::<u32>(expected.len())?;
            // SAFETY: there is a thread and an output for each bulb, and no wreath is too large.
            unsafe {
                launch!(module.twinkle<<<wreaths as u32, bulbs as u32, 0, stream>>>(
                    &before, &after, ticks,
                ))?;
            }
            Ok(verify::exact(&after.as_host_vec()?, &expected))
        })?;
    }
    Ok(())
}

fn twinkle(ring: &[u32], ticks: u32) -> Vec<u32> {
    let n = ring.len();
    (0..ticks).fold(ring.to_vec(), |ring, _| {
        (0..n)
            .map(|i| ring[(i + n - 1) % n] ^ ring[(i + 1) % n])
            .collect()
    })
}
