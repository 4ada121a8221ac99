//! A sum that every lane of a warp receives, without memory.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Add up a warp by shuffles",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for diners in [1_usize, 5, 32, 33, 95, 250] {
        let grid = diners.div_ceil(64) as u32;
        let case = format!("diners = {diners}, launched as <<<{grid}, 64>>>");
        trial.case(case, || {
            let orders: Vec<u32> = below(90, diners, 1).iter().map(|cost| cost + 5).collect();
            let tables = orders.chunks(32);
            let expected: Vec<u32> = tables
                .flat_map(|table| vec![table.iter().sum(); table.len()])
                .collect();
            let orders = DeviceBuffer::from_slice(&orders)?;
            let bills = poisoned::<u32>(expected.len())?;
            // SAFETY: the warps are whole, and there is a thread and a bill for each diner.
            unsafe {
                launch!(module.table_bill<<<grid, 64, 0, stream>>>(&orders, &bills))?;
            }
            Ok(verify::exact(&bills.as_host_vec()?, &expected))
        })?;
    }
    trial.at_most(16, "global load requests", |counters| {
        counters.global_load_requests
    });
    trial.at_most(0, "shared store requests", |counters| {
        counters.shared_store_requests
    });
    trial.at_most(0, "atomic requests", |counters| counters.atomic_requests);
    Ok(())
}
