//! The host gives a kernel its shared memory.

#[cfg(test)]
pub mod solution;

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::{DeviceBuffer, Module};
use lab_verify::verify;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Size shared memory, on the host",
    judge: Judge::Host,
    starter_fails: Reason::Finding(Kind::OutOfBounds),
    tempting_fails: Some(Reason::DoesNotRun),
};

type Answer = fn(&Module, &mut DeviceBuffer<u32>, usize) -> launch::Result<()>;

pub fn judge(trial: &Trial, answer: Answer) -> Result {
    for (count, cards) in [(1, 1), (3, 52), (2, 313), (1, 5000), (2, 1500)] {
        let case = format!("decks = {count}, cards = {cards}");
        trial.case(case, || {
            let decks: Vec<u32> = (0..(count * cards) as u32).collect();
            let mut expected = Vec::new();
            for deck in decks.chunks(cards) {
                let (top, bottom) = deck.split_at(cards.div_ceil(2));
                expected.extend((0..cards).map(|place| [top, bottom][place % 2][place / 2]));
            }
            let mut decks = DeviceBuffer::from_slice(&decks)?;
            answer(&trial.module, &mut decks, cards)?;
            Ok(verify::exact(&decks.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(200, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
