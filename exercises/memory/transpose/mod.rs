//! A transpose whose loads and stores are both coalesced.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Turn rows into columns",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::OutOfBounds)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (moments, singers) in [
        (1_usize, 1_usize),
        (4, 4),
        (5, 3),
        (17, 35),
        (50, 16),
        (64, 48),
    ] {
        let grid = (singers.div_ceil(16) as u32, moments.div_ceil(16) as u32);
        let case = format!("moments = {moments}, singers = {singers}, grid = {grid:?}");
        trial.case(case, || {
            let recording = input::floats(moments * singers, 1);
            let track = |singer| recording.iter().skip(singer).step_by(singers);
            let expected: Vec<f32> = (0..singers).flat_map(track).copied().collect();
            let recording = DeviceBuffer::from_slice(&recording)?;
            let tracks = poisoned::<f32>(expected.len())?;
            // SAFETY: blocks are 16 × 16, and both buffers have the size given.
            unsafe {
                launch!(module.split_tracks<<<grid, (16, 16), 0, stream>>>(
                    &recording, &tracks, moments, singers,
                ))?;
            }
            Ok(verify::exact(&tracks.as_host_vec()?, &expected).in_rows_of(moments as u32))
        })?;
    }
    trial.at_most(480, "sectors loaded", |counters| {
        counters.global_load_sectors
    });
    trial.at_most(480, "sectors stored", |counters| {
        counters.global_store_sectors
    });
    Ok(())
}
