//! Records the answer once, and replays it. An even number of rounds, or one game, hides the fault.

use cli_trial::{Result, Trial};
use cust::prelude::{DeviceBuffer, Module, Stream};
use cust_ext::Graph;
use lab_verify::poison::poisoned;
use lab_verify::{input, verify};

type Answer = unsafe fn(
    &Module,
    &Stream,
    &mut DeviceBuffer<u32>,
    &mut DeviceBuffer<u32>,
    u32,
) -> launch::Result<()>;

pub fn judge(trial: &Trial, answer: Answer) -> Result {
    let Trial { module, stream, .. } = trial;
    for (children, rounds, games) in [(5, 2, 3), (5, 1, 1), (5, 1, 2), (129, 4, 2), (300, 3, 3)] {
        trial.case(
            format!("children {children}, rounds {rounds}, games {games}"),
            || {
                let sweets = input::below(1000, children, 1);
                let expected = (0..rounds * games).fold(sweets.clone(), |now, _| pass(&now));
                let mut now = DeviceBuffer::from_slice(&sweets)?;
                let mut next = poisoned::<u32>(children)?;
                // SAFETY: the buffers are equally long, and outlive the wait below.
                let game = Graph::capture(stream, || unsafe {
                    answer(module, stream, &mut now, &mut next, rounds)
                })?;
                for _ in 0..games {
                    // SAFETY: the module and the buffers outlive the wait below.
                    unsafe { game.launch(stream)? };
                }
                stream.synchronize()?;
                Ok(verify::exact(&now.as_host_vec()?, &expected))
            },
        )?;
    }
    Ok(())
}

fn pass(before: &[u32]) -> Vec<u32> {
    let mut after = before.to_vec();
    for (giver, sweets) in before.iter().enumerate() {
        after[giver] -= sweets / 2;
        after[(giver + 1) % before.len()] += sweets / 2;
    }
    after
}
