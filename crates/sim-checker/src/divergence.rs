//! Finds barriers and warp instructions that only some of their threads reach.
//!
//! A thread that has exited is not waited for, and leaving early is no mistake. It is one when the
//! thread went round the barrier and carried on: when its last write to memory comes after the
//! barrier in the kernel's code, and cannot lead back to it. So a thread that skips a barrier in one
//! trip of a loop is seen only if it meets another barrier, or writes after the loop.

use rustc_hash::FxHashMap;
use sim_events::{
    At, Event, Instruction, Intent, LaunchView, Mask, Opening, Origin, Pc, PerLane, Space,
};
use sim_report::Kind;

use crate::findings::{Culprit, Findings, Wording};
use crate::per_block::PerBlock;

#[derive(Clone, Copy, Default)]
struct WarpState {
    exited: Mask,
    last_writes: PerLane<Option<(Pc, Origin)>>,
}

#[derive(Default)]
struct BlockState {
    warps: Vec<WarpState>,
    arrivals: Vec<At>,
}

pub struct Divergence<'a> {
    flow: Flow<'a>,
    blocks: PerBlock<BlockState>,
}

struct Flow<'a> {
    code: &'a [Instruction],
    reachable: FxHashMap<Pc, Vec<bool>>,
}

impl Flow<'_> {
    #[inline]
    fn leads(&mut self, from: Pc, to: Pc) -> bool {
        let code = self.code;
        let search = || {
            let (mut seen, mut pending) = (vec![false; code.len()], vec![from]);
            while let Some(pc) = pending.pop() {
                if !std::mem::replace(&mut seen[pc], true) {
                    pending.extend(&code[pc].successors);
                }
            }
            seen
        };
        self.reachable.entry(from).or_insert_with(search)[to]
    }

    /// One of `lanes` that went round the instruction `at`, and wrote something afterwards.
    #[inline]
    fn dodger(&mut self, at: &At, warp: usize, state: &WarpState, lanes: Mask) -> Option<Culprit> {
        (lanes & state.exited).lanes().find_map(|lane| {
            let (pc, origin) = state.last_writes[lane]?;
            let dodged = self.leads(at.kernel_pc, pc) && !self.leads(pc, at.kernel_pc);
            dodged.then_some(Culprit {
                block: at.block,
                thread: At { warp, ..*at }.thread(lane),
                origin,
            })
        })
    }
}

const WENT_ROUND: &str = "never came, and went on to write here";

impl<'a> Divergence<'a> {
    #[inline]
    pub fn new(launch: &'a dyn LaunchView) -> Self {
        Self {
            flow: Flow {
                code: launch.code(),
                reachable: FxHashMap::default(),
            },
            blocks: PerBlock::default(),
        }
    }

    #[inline]
    pub fn observe(&mut self, at: &At, event: &Event<'_>, findings: &mut Findings<'_>) {
        let block = self.blocks.of(at.block);
        if block.warps.len() <= at.warp {
            block.warps.resize(at.warp + 1, WarpState::default());
        }
        let warp = &mut block.warps[at.warp];
        match event {
            Event::Access(access)
                if access.intent != Intent::Read && access.space != Space::Local =>
            {
                at.lanes
                    .lanes()
                    .for_each(|lane| warp.last_writes[lane] = Some((at.kernel_pc, at.origin)));
            }
            Event::Exit => warp.exited |= at.lanes,
            Event::Collective { masks, .. } => {
                check_masks(at, masks, warp, &mut self.flow, findings)
            }
            Event::Arrival { .. } => block.arrivals.push(*at),
            &Event::Opening(Opening {
                arrived,
                whole_block,
                ..
            }) => {
                let arrivals: Vec<At> = block
                    .arrivals
                    .extract_if(.., |arrival| arrived.contains(arrival.warp))
                    .collect();
                if whole_block {
                    check_barrier(&arrivals, &block.warps, &mut self.flow, findings);
                }
            }
            Event::BlockEnd => self.blocks.end(at.block),
            _ => {}
        }
    }
}

#[inline]
fn check_masks(
    at: &At,
    masks: &PerLane<u32>,
    warp: &WarpState,
    flow: &mut Flow<'_>,
    findings: &mut Findings<'_>,
) {
    const HELP: &str = "the mask must name exactly the lanes that get here: move the instruction out of the branch, or make the mask with a ballot before it";
    for lane in at
        .lanes
        .filter(|lane| !Mask(masks[lane]).contains(lane))
        .lanes()
    {
        let action = || {
            format!(
                "takes part with the mask {:#010x}, which leaves out its own lane {lane}",
                masks[lane]
            )
        };
        findings.add(Kind::InvalidWarpSync, Culprit::at(at, lane), None, || {
            Wording::new("a lane is missing from its own mask", action(), HELP)
        });
    }
    let lane = at.lanes.first();
    if let Some(dodger) = flow.dodger(at, at.warp, warp, Mask(masks[lane])) {
        let wording = || {
            Wording::new(
                "the mask names a lane that does not take part",
                format!("waits with the mask {:#010x}", masks[lane]),
                HELP,
            )
        };
        findings.add(
            Kind::InvalidWarpSync,
            Culprit::at(at, lane),
            Some(dodger),
            || Wording {
                earlier_action: WENT_ROUND.into(),
                ..wording()
            },
        );
    }
}

#[inline]
fn check_barrier(
    arrivals: &[At],
    warps: &[WarpState],
    flow: &mut Flow<'_>,
    findings: &mut Findings<'_>,
) {
    let Some(first) = arrivals.first() else {
        return;
    };
    let mut report = |at: &At, other: Culprit, action: &str| {
        let wording = || {
            Wording::new(
                "only some of the block's threads reach this barrier",
                "waits here",
                "move the barrier, or the call that leads to it, out of the branch, and guard only the work around it",
            )
        };
        findings.add(
            Kind::BarrierDivergence,
            Culprit::at(at, at.lanes.first()),
            Some(other),
            || Wording {
                earlier_action: action.into(),
                ..wording()
            },
        );
    };
    // A helper's barrier is a different one for each place that calls the helper.
    let place = |at: &At| (at.routine, at.pc, at.kernel_pc);
    if let Some(other) = arrivals.iter().find(|at| place(at) != place(first)) {
        let is_same_line = other.origin == first.origin
            || other.origin.source.is_some() && other.origin.source == first.origin.source;
        let action = match is_same_line {
            true => {
                "waits at another barrier: the line is the same, but it was called from another place"
            }
            false => "waits at another barrier",
        };
        report(first, Culprit::at(other, other.lanes.first()), action);
    }
    if let Some(dodger) = warps
        .iter()
        .enumerate()
        .find_map(|(warp, state)| flow.dodger(first, warp, state, Mask::ALL))
    {
        report(first, dodger, WENT_ROUND);
    }
}
