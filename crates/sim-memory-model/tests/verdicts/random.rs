//! Seeded random executions.

use sim_memory_model::Operation::{Read, Reduce, Update, Write};
use sim_memory_model::Ordering::{Acquire, AcquireRelease, Relaxed, Release};
use sim_memory_model::{Scope, Strength, Warp};

use crate::axioms::agreed_verdict;
use crate::trace::{BLOCKS, LANES, Location, Step, WARPS, detect};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn among<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn mask(&mut self, bits: usize) -> u32 {
        1 + self.below((1 << bits) - 1) as u32
    }

    fn step(&mut self, actors: &[Warp], is_shared: bool) -> Step {
        let mut warp = self.among(actors);
        let block = warp.block;
        if self.below(6) == 0 {
            warp.lanes = self.mask(LANES);
        }
        let scope = self.among(&[Scope::Block, Scope::Device, Scope::Device, Scope::Device]);
        let word = Location {
            is_shared: is_shared && self.below(2) == 0,
            offset: 4 * self.below(3) as u64,
            bytes: 4,
        };
        match self.below(40) {
            0..12 => {
                let bytes = self.among(&[1, 4, 4, 4, 4, 8]);
                let offset = (self.below(12) as u32 / bytes * bytes).into();
                let location = Location {
                    offset,
                    bytes,
                    ..word
                };
                Step::Access(
                    warp,
                    location,
                    self.among(&[Read, Read, Write]),
                    Strength::Weak,
                )
            }
            12..28 => {
                let operation = self.among(&[Read, Read, Write, Update, Reduce]);
                let ordering = self.among(&[Relaxed, Relaxed, Acquire, Release, AcquireRelease]);
                Step::Access(warp, word, operation, Strength::Strong(ordering, scope))
            }
            28..35 => Step::Fence(
                warp,
                self.among(&[Acquire, Release, AcquireRelease, AcquireRelease]),
                scope,
            ),
            35..37 => Step::SyncWarp(Warp {
                lanes: warp.lanes | self.mask(LANES),
                ..warp
            }),
            37 => Step::Barrier { block },
            38 => {
                let waiting = self.mask(WARPS);
                Step::PartialBarrier {
                    block,
                    arrived: waiting | self.mask(WARPS),
                    waiting,
                }
            }
            _ => Step::End { block },
        }
    }
}

/// Most random steps race at once. So a racing step is checked and then taken back, and the trace
/// grows into one that leans on long chains of order.
#[test]
fn the_detector_agrees_with_the_model_on_random_traces() {
    let (mut racy, mut clean) = (0, 0);
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let blocks = 1 + random.below(BLOCKS as usize);
        let mut actors: Vec<_> = (0..2 + random.below(4))
            .map(|_| Warp {
                block: random.below(blocks) as u64,
                index: random.below(WARPS - 1),
                lanes: 1 << random.below(LANES),
            })
            .collect();
        let mut steps = Vec::new();
        while steps.len() < 40 && !actors.is_empty() {
            let step = random.step(&actors, seed % 2 == 0);
            steps.push(step);
            if detect(&steps).is_some() {
                racy += usize::from(agreed_verdict(&steps).is_some());
                steps.pop();
            } else if let Step::End { block } = step {
                actors.retain(|actor| actor.block != block);
            }
        }
        clean += usize::from(agreed_verdict(&steps).is_none());
    }
    assert!(
        racy > clean && clean == SEEDS as usize,
        "{racy} racy, {clean} clean"
    );
}

const SEEDS: u64 = 200;
