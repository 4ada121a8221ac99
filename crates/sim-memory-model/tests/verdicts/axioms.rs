//! The manual's definitions, as relations between every two operations. It shares no logic with the
//! detector, and has no clocks and forgets nothing.

use sim_memory_model::Operation::{Read, Reduce, Update, Write};
use sim_memory_model::Ordering::{Acquire, AcquireRelease, Release};
use sim_memory_model::{Operation, Scope, Strength, Warp};

use crate::trace::{LANES, Location, Step, Thread, Verdict, WARPS, detect};

/// One thread's part in a step.
#[derive(Clone, Copy)]
struct Op {
    step: usize,
    thread: Thread,
    strength: Strength,
    what: What,
}

#[derive(Clone, Copy)]
enum What {
    Access(Location, Operation),
    Fence,
    Meeting { waits: bool },
}

fn operations(steps: &[Step]) -> Vec<Op> {
    let mut ops = Vec::new();
    for (step, &kind) in steps.iter().enumerate() {
        let mut add = |warp: Warp, strength, what| {
            for lane in (0..LANES).filter(|lane| warp.lanes >> lane & 1 != 0) {
                let thread = Thread {
                    block: warp.block,
                    warp: warp.index,
                    lane,
                };
                ops.push(Op {
                    step,
                    thread,
                    strength,
                    what,
                });
            }
        };
        let (block, arrived, waiting) = match kind {
            Step::Access(warp, location, operation, strength) => {
                add(warp, strength, What::Access(location, operation));
                continue;
            }
            Step::Fence(warp, ordering, scope) => {
                add(warp, Strength::Strong(ordering, scope), What::Fence);
                continue;
            }
            Step::SyncWarp(warp) => {
                add(warp, Strength::Weak, What::Meeting { waits: true });
                continue;
            }
            Step::End { .. } => continue,
            Step::Barrier { block } => (block, u32::MAX, u32::MAX),
            Step::PartialBarrier {
                block,
                arrived,
                waiting,
            } => (block, arrived, waiting),
        };
        for index in (0..WARPS).filter(|warp| arrived >> warp & 1 != 0) {
            let waits = waiting >> index & 1 != 0;
            add(
                Warp {
                    block,
                    index,
                    lanes: u32::MAX,
                },
                Strength::Weak,
                What::Meeting { waits },
            );
        }
    }
    ops
}

impl Op {
    fn is(self, operations: &[Operation]) -> bool {
        matches!(self.what, What::Access(_, operation) if operations.contains(&operation))
    }

    fn writes(self) -> bool {
        self.is(&[Write, Update, Reduce])
    }

    fn reads(self) -> bool {
        self.is(&[Read, Update])
    }

    fn is_fence(self) -> bool {
        matches!(self.what, What::Fence)
    }

    fn is_strong(self) -> bool {
        self.strength != Strength::Weak
    }

    fn releases(self) -> bool {
        matches!(self.strength, Strength::Strong(Release | AcquireRelease, _))
            && (self.is_fence() || self.writes())
    }

    fn acquires(self) -> bool {
        matches!(self.strength, Strength::Strong(Acquire | AcquireRelease, _)) && !self.is(&[Write])
    }

    fn overlaps(self, other: Self) -> bool {
        let (What::Access(a, _), What::Access(b, _)) = (self.what, other.what) else {
            return false;
        };
        a.is_shared == b.is_shared
            && (!a.is_shared || self.thread.block == other.thread.block)
            && a.offset < b.offset + u64::from(b.bytes)
            && b.offset < a.offset + u64::from(a.bytes)
    }

    fn includes(self, thread: Thread) -> bool {
        match self.strength {
            Strength::Weak => false,
            Strength::Strong(_, Scope::Block) => self.thread.block == thread.block,
            Strength::Strong(_, Scope::Device) => true,
        }
    }

    fn is_morally_strong_with(self, other: Self) -> bool {
        let overlap_completely = match (self.what, other.what) {
            (What::Access(a, _), What::Access(b, _)) => self.overlaps(other) && a.bytes == b.bytes,
            _ => true,
        };
        let scopes_suffice = self.includes(other.thread) && other.includes(self.thread);
        overlap_completely && (self.thread == other.thread || scopes_suffice)
    }
}

/// Every pair of steps that race, the earlier first.
fn races(steps: &[Step]) -> Vec<(usize, usize)> {
    let ops = operations(steps);
    let n = ops.len();
    let pairs = || (0..n).flat_map(|b| (0..b).map(move |a| (a, b)));
    let in_program_order = |a: usize, b: usize| a < b && ops[a].thread == ops[b].thread;

    // The writes that precede a read in observation order.
    let observed_by = |mut reader: usize| {
        let mut writes = Vec::new();
        while let Some(write) =
            (0..reader).rfind(|&w| ops[w].writes() && ops[w].overlaps(ops[reader]))
            && ops[write].is_morally_strong_with(ops[reader])
        {
            writes.push(write);
            if !ops[write].is(&[Update, Reduce]) {
                break;
            }
            reader = write;
        }
        writes
    };
    let continues_pattern =
        |op: usize, access: usize| ops[op].is_fence() || ops[op].overlaps(ops[access]);

    let mut base = vec![vec![false; n]; n];
    for (a, b) in pairs() {
        base[a][b] |= in_program_order(a, b);
        if let (What::Meeting { waits: first }, What::Meeting { waits: second }) =
            (ops[a].what, ops[b].what)
            && ops[a].step == ops[b].step
        {
            base[a][b] |= second;
            base[b][a] |= first;
        }
    }
    for read in (0..n).filter(|&read| ops[read].reads() && ops[read].is_strong()) {
        for write in observed_by(read)
            .into_iter()
            .filter(|&w| ops[w].is_strong())
        {
            let heads = (0..n).filter(|&x| {
                ops[x].releases()
                    && (x == write || in_program_order(x, write) && continues_pattern(x, write))
            });
            for head in heads {
                let tails = (0..n).filter(|&y| {
                    ops[y].acquires()
                        && (y == read || in_program_order(read, y) && continues_pattern(y, read))
                });
                for tail in tails {
                    base[head][tail] |= ops[head].is_morally_strong_with(ops[tail]);
                }
            }
        }
    }
    for via in 0..n {
        let onward = base[via].clone();
        for row in base.iter_mut().filter(|row| row[via]) {
            row.iter_mut()
                .zip(&onward)
                .for_each(|(to, &onward)| *to |= onward);
        }
    }

    // The manual counts the writes in `observed_by`. We also count those that they overwrote.
    let is_seen_by = |write: usize, read: usize| {
        ops[write].writes()
            && ops[read].reads()
            && ops[write].is_strong()
            && ops[read].is_strong()
            && ops[write].is_morally_strong_with(ops[read])
    };
    let in_causality_order =
        |a: usize, b: usize| base[a][b] || (a + 1..b).any(|z| base[z][b] && is_seen_by(a, z));
    pairs()
        .filter(|&(a, b)| ops[a].overlaps(ops[b]) && (ops[a].writes() || ops[b].writes()))
        .filter(|&(a, b)| !ops[a].is_morally_strong_with(ops[b]) && !in_causality_order(a, b))
        .map(|(a, b)| (ops[a].step, ops[b].step))
        .collect()
}

/// The detector's verdict, once it is seen to stop at the model's first race and name true rivals.
#[track_caller]
pub fn agreed_verdict(steps: &[Step]) -> Option<Verdict> {
    let (races, verdict) = (races(steps), detect(steps));
    let agrees = match &verdict {
        None => races.is_empty(),
        Some(Verdict { step, rivals, .. }) => {
            races.iter().all(|(_, later)| later >= step)
                && rivals.iter().all(|&rival| races.contains(&(rival, *step)))
        }
    };
    let listing = || -> String {
        let line = |(index, step)| format!("{index}: {step:?}\n");
        steps.iter().enumerate().map(line).collect()
    };
    assert!(
        agrees,
        "{}model: {races:?}\ndetector: {verdict:?}",
        listing()
    );
    verdict
}
