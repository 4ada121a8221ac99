//! Light and heavy work for each element.

use kernels::occupancy::{FACTOR, PASSES, STATE};

pub fn multiply(values: &[u32]) -> Vec<u32> {
    values
        .iter()
        .map(|value| value.wrapping_mul(FACTOR))
        .collect()
}

pub fn churn(seeds: &[u32]) -> Vec<u32> {
    seeds.iter().copied().map(churn_one).collect()
}

fn churn_one(seed: u32) -> u32 {
    let mix = |word: u32, next: u32| word.wrapping_mul(FACTOR).wrapping_add(next >> 7);
    let mut state: [u32; STATE] = std::array::from_fn(|k| seed ^ k as u32);
    for _ in 0..PASSES {
        for k in 0..STATE - 1 {
            state[k] = mix(state[k], state[k + 1]);
        }
        state[STATE - 1] = mix(state[STATE - 1], state[0]);
    }
    state.into_iter().fold(0, u32::wrapping_add)
}
