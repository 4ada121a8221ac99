//! A three-dimensional launch, with inputs of one dimension and of two.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Make a video from a slide and a lamp",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (width, height, frames, block) in [
        (1_u32, 1_u32, 1_u32, (1_u32, 1_u32, 1_u32)),
        (3, 2, 2, (2, 2, 1)),
        (2, 3, 5, (2, 2, 2)),
        (33, 5, 3, (16, 2, 4)),
        (11, 19, 13, (8, 4, 3)),
    ] {
        let grid = (
            width.div_ceil(block.0),
            height.div_ceil(block.1),
            frames.div_ceil(block.2),
        );
        let shape = format!("width {width}, height {height}, frames {frames}");
        trial.case(
            format!("{shape}, launched as <<<{grid:?}, {block:?}>>>"),
            || {
                let slide: Vec<u32> = input::words((width * height) as usize, 1)
                    .iter()
                    .map(|word| 1 + word % 255)
                    .collect();
                let lamp: Vec<u32> = input::words(frames as usize, 2)
                    .iter()
                    .map(|word| 2 + word % 97)
                    .collect();
                let frame = |&light: &u32| slide.iter().map(move |pixel| pixel * light);
                let expected: Vec<u32> = lamp.iter().flat_map(frame).collect();
                let (slide, lamp) = (
                    DeviceBuffer::from_slice(&slide)?,
                    DeviceBuffer::from_slice(&lamp)?,
                );
                let video = poisoned::<u32>(expected.len())?;
                // SAFETY: the video has room for every frame.
                unsafe {
                    launch!(module.project<<<grid, block, 0, stream>>>(
                        &slide, &lamp, &video, width, height,
                    ))?;
                }
                Ok(verify::exact(&video.as_host_vec()?, &expected))
            },
        )?;
    }
    Ok(())
}
