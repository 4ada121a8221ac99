//! A matrix product through shared tiles, at sizes that the tiles do not divide.

use cli_tutor::{Exercise, Judge, Kind, Reason, Result, Task, Trial};
use cust::prelude::DeviceBuffer;
use lab_verify::input::below;
use lab_verify::poison::poisoned;
use lab_verify::verify;
use launch::launch;

pub const EXERCISE: Exercise = Exercise {
    module: module_path!(),
    task: Task::Write,
    summary: "Multiply matrices a tile at a time",
    judge: Judge::Kernel(judge),
    starter_fails: Reason::Wrong,
    tempting_fails: Some(Reason::Finding(Kind::Race)),
};

fn judge(trial: &Trial) -> Result {
    let Trial { module, stream, .. } = trial;
    for (cafes, cakes, ingredients) in [
        (1_usize, 1, 1_usize),
        (3, 5, 2),
        (2, 20, 3),
        (17, 33, 35),
        (32, 64, 48),
    ] {
        let grid = (ingredients.div_ceil(16) as u32, cafes.div_ceil(16) as u32);
        let case = format!("cafes = {cafes}, cakes = {cakes}, ingredients = {ingredients}");
        trial.case(case, || {
            let orders = whole_numbers(cafes * cakes, 1);
            let recipes = whole_numbers(cakes * ingredients, 2);
            let need = |i: usize| {
                let (cafe, ingredient) = (i / ingredients, i % ingredients);
                (0..cakes)
                    .map(|cake| {
                        orders[cafe * cakes + cake] * recipes[cake * ingredients + ingredient]
                    })
                    .sum()
            };
            let expected: Vec<f32> = (0..cafes * ingredients).map(need).collect();
            let orders = DeviceBuffer::from_slice(&orders)?;
            let recipes = DeviceBuffer::from_slice(&recipes)?;
            let needs = poisoned::<f32>(expected.len())?;
            // SAFETY: blocks are 16 × 16, and the matrices have the sizes given.
            unsafe {
                launch!(module.bakery<<<grid, (16, 16), 0, stream>>>(
                    &orders, &recipes, &needs, cafes, cakes, ingredients,
                ))?;
            }
            Ok(verify::exact(&needs.as_host_vec()?, &expected).in_rows_of(ingredients as u32))
        })?;
    }
    trial.at_most(600, "global load requests", |counters| {
        counters.global_load_requests
    });
    Ok(())
}

/// From 1 to 20. No sum of their products rounds here, so every order gives one answer.
fn whole_numbers(count: usize, seed: u32) -> Vec<f32> {
    below(20, count, seed)
        .iter()
        .map(|&n| (n + 1) as f32)
        .collect()
}
