//! A step of the crowd on the CPU, in `f64`, and the rule that compares the device's with it.
//!
//! A crowd is chaotic: a difference in the last bit grows, step by step, into a different picture.
//! So no step is compared with a run of the CPU's own. Each is worked out from the crowd that the
//! device really started it with, and only one step's rounding has to be allowed for.

use std::f32::consts::PI;

use kernels::crowd::{ALIGNMENT, COHESION, CRUISING, HOMING, SEPARATION, SIGHT, STRIDE};
use lab_verify::verify::{self, Verdict};
use lab_verify::{cores, input};

/// x, y, vx and vy.
type Agent = [f32; 4];

/// After the first step, the CPU looks at about this many pairs of agents a step.
const PAIRS_PER_SAMPLE: usize = 1 << 21;
/// How far a sample moves on with each step: a prime, and a little over a block.
const SAMPLE_SHIFT: usize = 137;
/// A position is the last one plus a stride, and may be out by the rounding of that sum.
const POSITION_TOLERANCE: f32 = 1e-6;

/// Agents strewn over a disc, heading round it in a ragged whirl.
pub fn whirl(count: usize) -> Vec<Agent> {
    let place = |random: &[f32]| {
        let (radius, angle) = (0.85 * (0.5 + 0.5 * random[0]).sqrt(), PI * random[1]);
        let (x, y) = (radius * angle.cos(), radius * angle.sin());
        let eddy = 1.5 * ((4.0 * x + 1.0).sin() + (5.0 * y).cos());
        let heading = angle + PI / 2.0 + eddy + random[2];
        [x, y, heading.cos(), heading.sin()]
    };
    input::floats(3 * count, 1).chunks(3).map(place).collect()
}

pub fn step(crowd: &[Agent]) -> Vec<[f64; 4]> {
    cores::tabulate(crowd.len(), |i| moved(crowd[i], crowd))
}

/// The rule: each velocity must be within 10⁻⁵ + n · 10⁻⁸ of the CPU's, where the usual speed is 1,
/// and each position within what that error could move it.
pub fn check(actual: &[Agent], expected: &[[f64; 4]]) -> Verdict {
    verify::by_rule(actual, expected, |_, agent, expected| {
        is_close(agent, expected, actual.len())
    })
}

/// The same rule for a sample, which changes with `step` and is the whole of a crowd of up to 1,448.
/// Every agent, in the sample or not, must have moved by its own new velocity.
pub fn check_sample(before: &[Agent], after: &[Agent], step: usize) -> Verdict {
    let n = before.len();
    let gap = (n * n).div_ceil(PAIRS_PER_SAMPLE);
    let expected = cores::tabulate(n, |i| {
        if (i + step * SAMPLE_SHIFT).is_multiple_of(gap) {
            moved(before[i], before)
        } else {
            let ([x, y, ..], [.., vx, vy]) = (before[i], after[i]);
            [x + STRIDE * vx, y + STRIDE * vy, vx, vy].map(f64::from)
        }
    });
    check(after, &expected)
}

fn is_close(actual: Agent, expected: [f64; 4], crowd_size: usize) -> bool {
    // A sum of n terms is rounded n times.
    let velocity = 1e-5 + 1e-8 * crowd_size as f32;
    let position = POSITION_TOLERANCE + STRIDE * velocity;
    let allowed = [position, position, velocity, velocity];
    (0..4).all(|i| (f64::from(actual[i]) - expected[i]).abs() <= f64::from(allowed[i]))
}

/// Where `me` is after steering by `others`.
fn moved(me: Agent, others: &[Agent]) -> [f64; 4] {
    let [x, y, vx, vy] = me.map(f64::from);
    let [alignment, cohesion, separation] = [ALIGNMENT, COHESION, SEPARATION].map(f64::from);
    let [sight, homing, cruising, stride] = [SIGHT, HOMING, CRUISING, STRIDE].map(f64::from);

    let (mut pull_x, mut pull_y, mut pull_weight) = (0.0, 0.0, 0.0);
    let (mut push_x, mut push_y, mut push_weight) = (0.0, 0.0, 0.0);
    for other in others {
        let (dx, dy) = (f64::from(other[0]) - x, f64::from(other[1]) - y);
        let weight = (sight * sight / (sight * sight + dx * dx + dy * dy)).powi(2);
        pull_x += weight * (alignment * (f64::from(other[2]) - vx) + cohesion * dx);
        pull_y += weight * (alignment * (f64::from(other[3]) - vy) + cohesion * dy);
        pull_weight += weight;
        push_x -= weight.powi(4) * dx;
        push_y -= weight.powi(4) * dy;
        push_weight += weight.powi(4);
    }

    let home = homing * (x * x + y * y).powi(2);
    let pace = 1.0 + cruising * (1.0 - vx * vx - vy * vy);
    let vx = pace * vx + pull_x / pull_weight + separation * push_x / push_weight - home * x;
    let vy = pace * vy + pull_y / pull_weight + separation * push_y / push_weight - home * y;
    [x + stride * vx, y + stride * vy, vx, vy]
}

#[cfg(test)]
mod tests {
    use kernels::crowd::{STRIDE, TILE};

    use super::{Agent, check, check_sample, moved, step, whirl};

    /// Enough agents that a sample leaves some out.
    const COUNT: usize = 2100;

    /// A step in which each agent of `crowd` notices only `others`, rounded to `f32`.
    fn step_among(crowd: &[Agent], others: &[Agent]) -> Vec<Agent> {
        let round = |&me| moved(me, others).map(|value| value as f32);
        crowd.iter().map(round).collect()
    }

    /// The verdicts of the full check and of the sampled one, on a step that `spoil` has changed.
    fn passes(spoil: impl Fn(&[Agent], &mut Vec<Agent>)) -> [bool; 2] {
        let crowd = whirl(COUNT);
        let mut next = step_among(&crowd, &crowd);
        spoil(&crowd, &mut next);
        [check(&next, &step(&crowd)), check_sample(&crowd, &next, 0)]
            .map(|verdict| verdict.is_right())
    }

    #[test]
    fn the_last_bits_may_differ() {
        let nudge = |value: f32| value.next_up().next_up();
        assert_eq!(
            passes(|_, next| next.iter_mut().for_each(|agent| *agent = agent.map(nudge))),
            [true; 2]
        );
    }

    #[test]
    fn a_tile_that_was_not_read_fails() {
        let drop_last_tile = |crowd: &[Agent], next: &mut Vec<Agent>| {
            let whole_tiles = &crowd[..COUNT / TILE * TILE];
            next[..TILE].copy_from_slice(&step_among(&crowd[..TILE], whole_tiles));
        };
        assert_eq!(passes(drop_last_tile), [false; 2]);
    }

    #[test]
    fn a_wrong_constant_fails() {
        let stride_further = |_: &[Agent], next: &mut Vec<Agent>| {
            for [x, y, vx, vy] in next {
                *x += 0.001 * STRIDE * *vx;
                *y += 0.001 * STRIDE * *vy;
            }
        };
        assert_eq!(passes(stride_further), [false; 2]);
    }

    #[test]
    fn one_bad_agent_fails_even_outside_the_sample() {
        assert_eq!(passes(|_, next| next[1][2] = f32::NAN), [false; 2]);
        assert_eq!(
            passes(|_, next| next[1] = [f32::from_bits(0xcdcd_cdcd); 4]),
            [false; 2]
        );
        assert_eq!(passes(|_, next| next[1] = next[2]), [false; 2]);
    }
}
