//! An input and an output of different shapes. The squares come first, and hide the fault.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "Turn a photo that is not square",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: None,
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (width, height, block) in [
        (1_u32, 1_u32, (1_u32, 1_u32)),
        (2, 2, (2, 2)),
        (3, 2, (2, 2)),
        (2, 5, (4, 4)),
        (19, 35, (16, 16)),
        (67, 21, (32, 8)),
    ] {
        let grid = (height.div_ceil(block.0), width.div_ceil(block.1));
        let case = format!("width {width}, height {height}, launched as <<<{grid:?}, {block:?}>>>");
        trial.case(case, || {
            let n = (width * height) as usize;
            // Numbered as in the starter's picture, so a wrong pixel shows where it came from.
            let photo: Vec<u32> = (1..=width * height).collect();
            // Each column, read upwards, becomes a row.
            let mut expected = Vec::new();
            for column in 0..width as usize {
                expected.extend(photo.chunks(width as usize).rev().map(|row| row[column]));
            }
            let (photo, turned) = (DeviceBuffer::from_slice(&photo)?, poisoned::<u32>(n)?);
            // SAFETY: the launch does not use z, and the pictures are equally large.
            unsafe {
                launch!(module.quarter_turn<<<grid, block, 0, stream>>>(
                    &photo, &turned, width, height,
                ))?;
            }
            Ok(verify::exact(&turned.as_host_vec()?, &expected).in_rows_of(height))
        })?;
    }
    Ok(())
}
