//! A seeded order of blocks, warps and lanes, for finding results that depend on the order.
//!
//! Every such order is one that a GPU since Volta may take. Before an access to memory, some of a
//! warp's lanes, or all, may give way to the rest of the launch.

use sim_events::Mask;

/// How many blocks take turns, so that one can come between another's load and its store.
pub const BLOCKS_AT_ONCE: usize = 3;

pub struct Shuffler {
    state: u64,
    /// Of 16 accesses, how many the lanes give way before. Some faults need long undisturbed runs.
    restlessness: u64,
}

/// The finaliser of SplitMix64.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Shuffler {
    pub fn new(seed: u64) -> Self {
        Self {
            state: scramble(seed),
            restlessness: [1, 8, 4][(seed % 3) as usize],
        }
    }

    fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.state)
    }

    /// Takes one of `warps` out, at random.
    pub fn take(&mut self, warps: &mut Mask) -> Option<usize> {
        let place = self.draw().checked_rem(warps.count().into())?;
        let warp = warps.lanes().nth(place as usize)?;
        *warps -= Mask::lane(warp);
        Some(warp)
    }

    /// Those of `lanes` that give way before an access.
    pub fn laggards(&mut self, lanes: Mask) -> Mask {
        let bits = self.draw();
        match (bits % 16 < self.restlessness, bits & 16 == 0) {
            (false, _) => Mask::NONE,
            (true, true) => lanes,
            (true, false) => lanes & Mask((bits >> 32) as u32),
        }
    }
}

/// The block that starts at `place`, when each `window` of the `blocks` is shuffled by itself.
pub fn block_at(place: u64, blocks: u64, window: u64, seed: u64) -> u64 {
    let start = place - place % window;
    let count = window.min(blocks - start);
    if count == 1 {
        return place;
    }
    // Each step permutes the numbers of so many bits. Repeating them comes back below `count`.
    let bits = count.next_power_of_two().trailing_zeros();
    let mut index = place - start;
    loop {
        for round in 1..=3 {
            let key = scramble(scramble(seed).wrapping_add(start + round));
            index = index.wrapping_mul(key | 1).wrapping_add(key >> 32) & ((1 << bits) - 1);
            index ^= index >> bits.div_ceil(2);
        }
        if index < count {
            return start + index;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::block_at;

    #[test]
    fn every_block_starts_once_and_within_its_window() {
        for (blocks, window) in [(1, 1), (2, 2), (37, 37), (100, 16), (1024, 1000)] {
            for seed in 1..5 {
                let mut order =
                    Vec::from_iter((0..blocks).map(|at| block_at(at, blocks, window, seed)));
                assert!(blocks < 3 || !order.is_sorted());
                order.chunks_mut(window as usize).for_each(<[u64]>::sort);
                assert_eq!(order, Vec::from_iter(0..blocks));
            }
        }
    }
}
