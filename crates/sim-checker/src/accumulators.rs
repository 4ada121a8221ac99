//! Finds uses of a `wgmma`'s registers while it is in flight, and a missing `wgmma.fence`.
//!
//! Compilers copy those registers freely, and the assembler takes the copies out. So a copy of an
//! accumulator is no use of it, and is in flight too. They also move arithmetic past a fence, so one
//! counts as missing only if there has been none since the last commit.

use rustc_hash::FxHashMap;
use sim_events::{At, Class, Instruction, Matrix, Operand, Operation, Register, RowId};
use sim_report::Kind;

use crate::findings::{Culprit, Findings, Wording};

/// By block and warp, those that have reached a `wgmma` or its fence.
#[derive(Default)]
pub struct Accumulators(FxHashMap<(u64, usize), Warp>);

#[derive(Default)]
struct Warp {
    /// By frame and row.
    rows: Vec<Vec<Row>>,
    fences: u64,
    has_fenced_since_commit: bool,
    /// The number of the last group that it has waited for.
    complete: u64,
}

#[derive(Clone, Copy, Default)]
struct Row {
    flight: Option<Flight>,
    /// How many fences had come before it was computed, and where that was.
    computed: Option<(u64, Culprit)>,
}

#[derive(Clone, Copy)]
struct Flight {
    by: Culprit,
    group: u64,
    /// Otherwise it is part of A, which may still be read.
    is_accumulator: bool,
}

#[inline]
fn rows(registers: &[Register]) -> impl Iterator<Item = RowId> {
    let rows = registers.iter().flat_map(|it| [it.low, it.high]);
    rows.filter(|&row| row != RowId::ZERO)
}

impl Warp {
    #[inline]
    fn row(&mut self, frame: usize, RowId(row): RowId) -> &mut Row {
        if self.rows.len() <= frame {
            self.rows.resize(frame + 1, Vec::new());
        }
        let rows = &mut self.rows[frame];
        if rows.len() <= row as usize {
            rows.resize(row as usize + 1, Row::default());
        }
        let row = &mut rows[row as usize];
        row.flight = row.flight.filter(|it| it.group > self.complete);
        row
    }
}

impl Accumulators {
    #[inline(always)]
    pub fn follows(&self, block: u64, warp: usize) -> bool {
        !self.0.is_empty() && self.0.contains_key(&(block, warp))
    }

    #[inline]
    fn warp(&mut self, at: &At) -> &mut Warp {
        self.0.entry((at.block, at.warp)).or_default()
    }

    #[inline]
    pub fn fence(&mut self, at: &At) {
        let warp = self.warp(at);
        (warp.fences, warp.has_fenced_since_commit) = (warp.fences + 1, true);
    }

    #[inline]
    pub fn commit(&mut self, at: &At) {
        self.warp(at).has_fenced_since_commit = false;
    }

    #[inline]
    pub fn complete(&mut self, at: &At, group: u64) {
        let warp = self.warp(at);
        warp.complete = warp.complete.max(group);
    }

    #[inline]
    pub fn end_block(&mut self, block: u64) {
        self.0.retain(|&(owner, _), _| owner != block);
    }

    #[inline]
    pub fn start(&mut self, at: &At, wgmma: &Instruction, group: u64, findings: &mut Findings<'_>) {
        let Some(Matrix::Product(product)) = wgmma.matrix else {
            return;
        };
        let (warp, by) = (self.warp(at), Culprit::at(at, 0));
        let (fences, is_fenced) = (warp.fences, warp.has_fenced_since_commit);
        if fences == 0 {
            findings.add(Kind::Race, by, None, unfenced);
        }
        let of_a = &wgmma.reads[..product.registers(Operand::A)];
        for (registers, is_accumulator) in [(of_a, false), (&wgmma.writes[..], true)] {
            for row in rows(registers) {
                let row = warp.row(at.frame, row);
                if let Some(flight) = row.flight.filter(|it| it.is_accumulator != is_accumulator) {
                    flight.report(by, "gives another `wgmma`", findings);
                }
                if let Some((_, writer)) = row.computed.filter(|it| it.0 == fences && !is_fenced) {
                    findings.add(Kind::Race, by, Some(writer), unfenced);
                }
                let flight = Flight {
                    by,
                    group,
                    is_accumulator,
                };
                (row.flight, row.computed) = (Some(flight), None);
            }
        }
    }

    /// Any instruction of a warp that is [followed](Self::follows), for the lanes that pass its guard.
    #[inline]
    pub fn instruction(&mut self, at: &At, instruction: &Instruction, findings: &mut Findings<'_>) {
        let Some(warp) = self.0.get_mut(&(at.block, at.warp)) else {
            return;
        };
        if at.lanes.is_empty() || instruction.opcode.starts_with("wgmma") {
            return;
        }
        let culprit = Culprit::at(at, at.lanes.first());
        let is_copy = matches!(instruction.class, Class::Compute(Operation::Move, _));
        let mut result = Row {
            flight: None,
            computed: (!is_copy).then_some((warp.fences, culprit)),
        };
        for row in rows(&instruction.reads) {
            let source = *warp.row(at.frame, row);
            let flight = source.flight.filter(|it| it.is_accumulator);
            if is_copy {
                result.flight = flight.or(result.flight);
                result.computed = source.computed.or(result.computed);
            } else if let Some(flight) = flight {
                flight.report(culprit, "reads", findings);
            }
        }
        for row in rows(&instruction.writes) {
            let row = warp.row(at.frame, row);
            // A copy may replace an earlier copy, as the registers of a loop's next turn do.
            if let Some(flight) = row.flight.filter(|_| !is_copy) {
                flight.report(culprit, "overwrites", findings);
            }
            *row = result;
        }
    }
}

impl Flight {
    #[cold]
    fn report(self, user: Culprit, verb: &str, findings: &mut Findings<'_>) {
        let what = match self.is_accumulator {
            true => "one of its accumulators",
            false => "one of its registers of A",
        };
        findings.add(Kind::Race, user, Some(self.by), || Wording {
            earlier_action: "starts that `wgmma`, and has not waited for it".to_owned(),
            ..Wording::new(
                "the registers of a `wgmma` are used before the wait",
                format!("{verb} {what}"),
                "commit the `wgmma` and wait for its group first. The compiler may move plain arithmetic above a wait, unless the registers pass through it, or through an `asm` after it",
            )
        });
    }
}

#[cold]
fn unfenced() -> Wording {
    Wording {
        earlier_action: "computes one of its registers".to_owned(),
        ..Wording::new(
            "a `wgmma` has no `wgmma.fence` before it",
            "starts it",
            "a warp needs that fence before its first `wgmma`, and again whenever other instructions have changed the accumulators or the registers of A",
        )
    }
}
