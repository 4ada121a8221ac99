//! An exclusive scan within a block.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Running totals in a few rounds",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (shelves, books) in [(1, 1), (1, 8), (3, 33), (2, 129), (2, 256)] {
        let case = format!("books = {books}, launched as <<<{shelves}, {books}>>>");
        trial.case(case, || {
            let widths: Vec<u32> = below(60, shelves * books, 1)
                .iter()
                .map(|w| w + 5)
                .collect();
            let mut expected: Vec<u32> = Vec::new();
            for shelf in widths.chunks(books) {
                expected.extend((0..books).map(|book| shelf[..book].iter().sum::<u32>()));
            }
            let widths = DeviceBuffer::from_slice(&widths)?;
            let starts = poisoned::<u32>(expected.len())?;
            // SAFETY: there is a thread and a start for each book, and no shelf is too long.
            unsafe {
                launch!(module.shelve<<<shelves as u32, books as u32, 0, stream>>>(
                    &widths, &starts,
                ))?;
            }
            Ok(verify::exact(&starts.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(48, "global load requests", |counters| {
        counters.global_load_requests
    });
    trial.at_most(400, "shared load requests", |counters| {
        counters.shared_load_requests
    });
    Ok(())
}
