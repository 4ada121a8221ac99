//! Finds the numbers that a kernel never wrote, and those that it made from unwritten ones.
//!
//! Any value may be a result, so one launch cannot tell. The kernel is launched again, with another
//! filler in its `out` buffers:
//!
//! - a number that comes out the same is a result;
//! - one that is the filler each time was never written;
//! - any other either follows the filler, or varies by chance, as with atomics or a clock. Further
//!   launches, with the two fillers in turn, show which.

use driver::{Kind, Observation};
use lab::{Card, Result};
use lab_verify::redirect;

use crate::execute::{Filler, Launch, execute_with};
use crate::number::bits_of;
use crate::outcome::{Fetched, Outcome, State};

/// Chance keeps the two fillers' values apart through so many rounds once in 92,378 times.
const ROUNDS_AGAINST_CHANCE: usize = 10;
/// One round would do, but for addresses, which grow from each launch to the next.
const ROUNDS_IF_EXACT: usize = 2;
/// So many of a buffer's varying numbers stand for them all.
const MOST_WITNESSES: usize = 4096;

/// Sets the state of every number in `outcome`.
pub fn find_unwritten(outcome: &mut Outcome, launch: &Launch, card: &Card) -> Result<()> {
    if !(launch.arguments.buffers.iter()).any(|buffer| buffer.starts_unwritten()) {
        return Ok(());
    }
    let relaunch = |filler, profile| {
        if card.kind == Kind::Sim {
            driver::observe(Observation {
                profile,
                seed: driver::observation().seed,
                ..Observation::default()
            });
        }
        redirect::to_nowhere(|| execute_with(filler, launch, card))
    };
    let mut histories: Vec<History> = (outcome.buffers.iter().enumerate())
        .map(|(index, first)| History::new(index, first))
        .collect();

    match relaunch(Filler::OtherPoison, false) {
        Ok(second) => histories.iter_mut().for_each(|each| each.begin(&second)),
        // A kernel that keeps its heap, for one, may not run twice. It has overwritten everything.
        Err(_) if histories.iter().all(History::is_overwritten) => return Ok(()),
        Err(error) => return Err(error.within("launched again, to find what was never written")),
    }
    // The simulator repeats an observed launch exactly, unless the kernel reads the time of day.
    let is_exact = card.kind == Kind::Sim && !launch.kernel.program.text.contains("%globaltimer");
    let rounds = match is_exact {
        true => ROUNDS_IF_EXACT,
        false => ROUNDS_AGAINST_CHANCE,
    };
    for _ in 0..rounds {
        if !histories.iter().any(|each| each.follows_filler(is_exact)) {
            break;
        }
        for filler in [Filler::Poison, Filler::OtherPoison] {
            let later = relaunch(filler, true)?;
            histories
                .iter_mut()
                .for_each(|each| each.add(filler, &later));
        }
    }

    let states: Vec<_> = (histories.into_iter())
        .map(|history| history.into_states(is_exact))
        .collect();
    for (fetched, states) in outcome.buffers.iter_mut().zip(states) {
        fetched.states = states;
    }
    Ok(())
}

/// What the launches so far have left in one buffer.
struct History<'a> {
    index: usize,
    first: &'a Fetched<'a>,
    /// `Undefined` stands for any number that has varied.
    states: Vec<State>,
    witnesses: Vec<Witness>,
    /// Whether the kernel has been seen to put the poison's value here by itself.
    writes_poison: bool,
}

/// A number that has varied.
struct Witness {
    position: usize,
    /// The bits that it has had, by filler.
    seen: [Vec<u128>; 2],
}

impl<'a> History<'a> {
    fn new(index: usize, first: &'a Fetched<'a>) -> Self {
        let mut history = Self {
            index,
            first,
            states: Vec::new(),
            witnesses: Vec::new(),
            writes_poison: false,
        };
        let state = |number| match history.is_filler(number, Filler::Poison) {
            true => State::Unwritten,
            false => State::Result,
        };
        history.states = first.numbers().map(state).collect();
        history
    }

    fn is_filler(&self, number: &[u8], filler: Filler) -> bool {
        let filler = filler.byte(self.index);
        self.first.buffer.starts_unwritten() && number.iter().all(|&byte| byte == filler)
    }

    fn is_overwritten(&self) -> bool {
        !self.states.contains(&State::Unwritten)
    }

    /// Takes in the second launch, and picks witnesses among the numbers that it changed.
    fn begin(&mut self, second: &Outcome) {
        self.add(Filler::OtherPoison, second);
        let varied = (0..self.states.len()).filter(|&at| self.states[at] == State::Undefined);
        let witness = |position| Witness {
            position,
            seen: Default::default(),
        };
        self.witnesses = varied.take(MOST_WITNESSES).map(witness).collect();
    }

    fn add(&mut self, filler: Filler, later: &Outcome) {
        let later = &later.buffers[self.index];
        for (position, (first, now)) in self.first.numbers().zip(later.numbers()).enumerate() {
            self.writes_poison |= filler != Filler::Poison && self.is_filler(now, Filler::Poison);
            self.states[position] = match self.states[position] {
                State::Unwritten if self.is_filler(now, filler) => State::Unwritten,
                State::Unwritten | State::Result if now == first => State::Result,
                _ => State::Undefined,
            };
        }
        for witness in &mut self.witnesses {
            let bits = bits_of(later.bytes_of(witness.position));
            witness.seen[filler as usize].push(bits);
        }
    }

    /// Whether the filler is still a possible cause of the numbers that have varied.
    fn follows_filler(&self, is_exact: bool) -> bool {
        let apart = self
            .witnesses
            .iter()
            .filter(|each| each.keeps_fillers_apart());
        // Among many numbers, chance would single out a few.
        let by_chance = if is_exact {
            0
        } else {
            self.witnesses.len() / 2
        };
        apart.count() > by_chance
    }

    fn into_states(mut self, is_exact: bool) -> Vec<State> {
        if !self.follows_filler(is_exact) {
            for (position, number) in self.first.numbers().enumerate() {
                if self.states[position] == State::Undefined {
                    // Chance may also decide where a kernel writes.
                    let is_missed = !self.writes_poison && self.is_filler(number, Filler::Poison);
                    self.states[position] = match is_missed {
                        true => State::Unwritten,
                        false => State::Result,
                    };
                }
            }
        }
        if self.states.iter().all(|&state| state == State::Result) {
            return Vec::new();
        }
        self.states
    }
}

impl Witness {
    /// Whether all its values under one filler lie below all those under the other.
    fn keeps_fillers_apart(&self) -> bool {
        let [one, other] = &self.seen;
        let is_below = |low: &[u128], high: &[u128]| low.iter().max() < high.iter().min();
        one.is_empty() || is_below(one, other) || is_below(other, one)
    }
}
