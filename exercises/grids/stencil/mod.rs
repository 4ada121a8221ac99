//! A 3 × 3 stencil in global memory, on boards that are mostly edge.

use cli_tutor::{Exercise, Judge, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Set up a game of Minesweeper",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Wrong),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (width, height, block) in [
        (1_u32, 1_u32, (1_u32, 1_u32)),
        (4, 3, (2, 2)),
        (1, 9, (4, 4)),
        (9, 1, (4, 4)),
        (19, 35, (16, 16)),
        (67, 21, (32, 8)),
    ] {
        let grid = (width.div_ceil(block.0), height.div_ceil(block.1));
        let case = format!("width {width}, height {height}, launched as <<<{grid:?}, {block:?}>>>");
        trial.case(case, || {
            let n = (width * height) as usize;
            let mines = lay_mines(width, height);
            let expected = counts_on_cpu(&mines, width as usize);
            let (mines, counts) = (DeviceBuffer::from_slice(&mines)?, poisoned::<u32>(n)?);
            // SAFETY: the launch does not use z, and the boards are equally large.
            unsafe {
                launch!(module.count_mines<<<grid, block, 0, stream>>>(
                    &mines, &counts, width, height,
                ))?;
            }
            Ok(verify::exact(&counts.as_host_vec()?, &expected).in_rows_of(width))
        })?;
    }
    Ok(())
}

/// One board is the starter's picture, so that a wrong count can be followed by hand.
fn lay_mines(width: u32, height: u32) -> Vec<u32> {
    if (width, height) == (4, 3) {
        return [[1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]].concat();
    }
    let words = input::words((width * height) as usize, 1);
    words.iter().map(|word| u32::from(word % 7 < 3)).collect()
}

fn counts_on_cpu(mines: &[u32], width: usize) -> Vec<u32> {
    let distance = |i: usize, j: usize| {
        (i / width)
            .abs_diff(j / width)
            .max((i % width).abs_diff(j % width))
    };
    let count = |i: usize| {
        let nearby = i.saturating_sub(width + 1)..mines.len().min(i + width + 2);
        nearby
            .filter(|&j| distance(i, j) == 1)
            .map(|j| mines[j])
            .sum()
    };
    (0..mines.len()).map(count).collect()
}
