//! Many threads update a few values in global memory.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Fix,
    summary: "Money that goes missing",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Finding(Kind::Race),
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (payments, players) in [(1_usize, 2), (5, 3), (65, 40), (300, 6)] {
        let grid = payments.div_ceil(64) as u32;
        let case =
            format!("payments = {payments}, players = {players}, launched as <<<{grid}, 64>>>");
        trial.case(case, || {
            let payers = below(players, payments, 1);
            let seats_away = below(players - 1, payments, 2);
            let payees: Vec<u32> = payers
                .iter()
                .zip(seats_away)
                .map(|(payer, seats)| (payer + 1 + seats) % players)
                .collect();
            let amounts: Vec<i32> = below(200, payments, 3)
                .iter()
                .map(|&n| n as i32 + 1)
                .collect();
            let balances = vec![1500; players as usize];
            let mut expected = balances.clone();
            for i in 0..payments {
                expected[payers[i] as usize] -= amounts[i];
                expected[payees[i] as usize] += amounts[i];
            }
            let payers = DeviceBuffer::from_slice(&payers)?;
            let payees = DeviceBuffer::from_slice(&payees)?;
            let amounts = DeviceBuffer::from_slice(&amounts)?;
            let balances = DeviceBuffer::from_slice(&balances)?;
            // SAFETY: each payment has a thread, and two players who have balances.
            unsafe {
                launch!(module.settle_up<<<grid, 64, 0, stream>>>(
                    &payers, &payees, &amounts, &balances,
                ))?;
            }
            Ok(verify::exact(&balances.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(60, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}
