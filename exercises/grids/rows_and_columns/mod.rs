//! A two-dimensional launch on pictures that are not square.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Mirror a selfie",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (width, height, block) in [
        (1_u32, 1_u32, (1_u32, 1_u32)),
        (3, 2, (2, 2)),
        (1, 7, (4, 4)),
        (19, 35, (16, 16)),
        (67, 21, (32, 8)),
    ] {
        let grid = (width.div_ceil(block.0), height.div_ceil(block.1));
        let case = format!("width {width}, height {height}, launched as <<<{grid:?}, {block:?}>>>");
        trial.case(case, || {
            let n = (width * height) as usize;
            // Numbered as in the starter's picture, so a wrong pixel shows where it came from.
            let photo: Vec<u32> = (1..=width * height).collect();
            let rows = photo.chunks(width as usize);
            let expected: Vec<u32> = rows.flat_map(|row| row.iter().rev().copied()).collect();
            let (photo, mirrored) = (DeviceBuffer::from_slice(&photo)?, poisoned::<u32>(n)?);
            // SAFETY: the launch does not use z, and the pictures are equally large.
            unsafe {
                launch!(module.mirror<<<grid, block, 0, stream>>>(
                    &photo, &mirrored, width, height,
                ))?;
            }
            Ok(verify::exact(&mirrored.as_host_vec()?, &expected).in_rows_of(width))
        })?;
    }
    Ok(())
}
