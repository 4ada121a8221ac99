//! Tells the parts of a struct or an enum from values that stand alone.
//!
//! A compiler copies padding, and the payload of a `None`, along with the fields around them. It
//! reaches them all from one register, at different offsets.

use rustc_hash::FxHashMap;
use sim_events::{At, LaunchView, Pc};

/// How far apart two parts of one value are taken to be, at most.
const REACH: u64 = 128;

/// By routine and instruction.
#[derive(Default)]
pub struct Fields(FxHashMap<(usize, Pc), Vec<i64>>);

impl Fields {
    /// How far from this load or store the others of its kind are that share its register.
    #[inline]
    pub fn beside(&mut self, launch: &dyn LaunchView, at: &At) -> &[i64] {
        self.0.entry((at.routine.0, at.pc)).or_insert_with(|| {
            let code = launch.code_of(at.routine);
            let [own] = code[at.pc].addresses[..] else {
                return Vec::new();
            };
            let alike = code.iter().filter(|it| it.class == code[at.pc].class);
            let mut distances: Vec<i64> = (alike.flat_map(|it| &it.addresses))
                .filter(|it| (it.space, it.base) == (own.space, own.base))
                .map(|it| it.offset.wrapping_sub(own.offset))
                .filter(|distance| (1..=REACH).contains(&distance.unsigned_abs()))
                .collect();
            distances.sort_unstable();
            distances.dedup();
            distances
        })
    }
}
