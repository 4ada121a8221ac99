//! Cuts the events of the traced blocks into steps: what some lanes of one warp do at one line.

use std::sync::Arc;

use fnv::{FnvHashMap, FnvHashSet};
use sim_events::{
    At, Class, Event, Instruction, LaunchView, Mask, Pc, Register, RegisterFile, Route, RoutineId,
    Variable, WARP_SIZE,
};
use sim_report::trace::{MOST_STEPS, Step, StepKind, Trace};

use crate::operations::Operations;
use crate::tables::Tables;
use crate::variables::{Held, Variables, after_line, begins_a_trip};

/// What is known of one instruction.
struct Spot {
    place: u32,
    /// The compiler gave it no line, though others have one. It joins the step that it comes in.
    is_stray: bool,
    /// It is in a function with no source, such as libdevice's, which is part of its caller's step.
    is_in_library: bool,
    variables: Vec<Variable>,
}

/// A warp's latest step. Its variables are known only at the warp's next instruction.
struct Open {
    step: usize,
    /// At its last instruction so far.
    at: At,
    spot: Arc<Spot>,
    ptx_lines: Vec<u32>,
    written: Vec<Register>,
    /// For when there is no next instruction in the same call.
    held: Held,
}

/// One traced block's share of the limits.
struct Block {
    number: u64,
    steps_left: usize,
    numbers_left: usize,
}

pub struct Steps<'a> {
    launch: &'a dyn LaunchView,
    blocks: Vec<Block>,
    tables: Tables,
    operations: Operations<'a>,
    variables: Variables,
    listed: FnvHashSet<RoutineId>,
    spots: FnvHashMap<(RoutineId, Pc), Arc<Spot>>,
    /// These two are by [`Step::warp`].
    open: Vec<Option<Open>>,
    exited: Vec<Mask>,
}

impl<'a> Steps<'a> {
    /// The trace is cut when it holds `room` numbers.
    pub fn new(launch: &'a dyn LaunchView, blocks: &[[u32; 3]], room: usize) -> Self {
        let [width, height, _] = launch.shape().grid.map(u64::from);
        let share = |block: &[u32; 3]| {
            let [x, y, z] = block.map(u64::from);
            Block {
                number: x + width * (y + height * z),
                steps_left: MOST_STEPS / blocks.len(),
                numbers_left: room / blocks.len(),
            }
        };
        let mut tables = Tables::new();
        tables.trace.blocks = blocks.to_vec();
        let warps = blocks.len() * WARP_SIZE;
        Self {
            launch,
            blocks: blocks.iter().map(share).collect(),
            tables,
            operations: Operations::new(launch),
            variables: Variables::default(),
            listed: FnvHashSet::default(),
            spots: FnvHashMap::default(),
            open: (0..warps).map(|_| None).collect(),
            exited: vec![Mask::NONE; warps],
        }
    }

    /// The trace, and how many numbers it holds.
    pub fn finish(mut self) -> (Trace, usize) {
        (0..self.open.len() as u32).for_each(|warp| self.close(warp, None));
        (self.tables.trace, self.tables.numbers)
    }

    pub fn hear(&mut self, at: &At, event: &Event<'_>) {
        let Some(block) = self.blocks.iter().position(|it| it.number == at.block) else {
            return;
        };
        if self.blocks[block].steps_left == 0 || self.blocks[block].numbers_left == 0 {
            self.tables.trace.is_cut = true;
            return;
        }
        let (steps, numbers) = (self.tables.trace.steps.len(), self.tables.numbers);
        self.record(block, at, event);
        let share = &mut self.blocks[block];
        share.steps_left -= self.tables.trace.steps.len() - steps;
        share.numbers_left = (share.numbers_left).saturating_sub(self.tables.numbers - numbers);
    }

    fn record(&mut self, block: usize, at: &At, event: &Event<'_>) {
        let warp = (block * WARP_SIZE + at.warp) as u32;
        let tables = &mut self.tables;
        match *event {
            Event::Instruction {
                instruction,
                enabled,
                registers,
            } => self.instruction(warp, at, instruction, enabled, registers),
            Event::Access(ref access)
                if !matches!(access.route, Route::SystemCall | Route::Mbarrier) =>
            {
                self.variables.note(warp, at, access);
                self.operations.access(tables, block, at, access);
            }
            Event::Call(passage) | Event::Return(passage) => {
                self.operations.passage(tables, at, &passage);
            }
            Event::Collective {
                kind,
                masks,
                present,
            } => {
                let masks = masks.map(|mask| mask & present.0);
                self.operations.collective(tables, at, kind, &masks);
            }
            Event::Arrival { .. } => {
                if let Some(step) = tables.trace.steps.last_mut() {
                    step.kind = StepKind::Arrival;
                }
            }
            Event::Opening(_) => self.mark(StepKind::Opening, block),
            Event::BlockEnd => self.mark(StepKind::End, block),
            Event::Exit => self.exited[warp as usize] |= at.lanes,
            _ => {}
        }
    }

    /// Adds a step of the whole block, at the place of what led to it.
    fn mark(&mut self, kind: StepKind, block: usize) {
        let steps = self.tables.trace.steps.iter().rev();
        let cause = (steps.filter(|it| it.warp as usize / WARP_SIZE == block))
            .find(|it| kind == StepKind::End || it.kind == StepKind::Arrival);
        let place = cause.map_or(0, |it| it.place);
        self.push(kind, (block * WARP_SIZE) as u32, place);
    }

    fn push(&mut self, kind: StepKind, warp: u32, place: u32) {
        self.tables.numbers += 8;
        self.tables.trace.steps.push(Step {
            kind,
            warp,
            place,
            lanes: 0,
            exited: self.exited[warp as usize].0,
            first_operation: self.tables.trace.operations.len() as u32,
            ptx: Tables::EMPTY_ROW,
            variables: Tables::EMPTY_ROW,
        });
    }

    fn instruction(
        &mut self,
        warp: u32,
        at: &At,
        instruction: &Instruction,
        enabled: Mask,
        registers: &dyn RegisterFile,
    ) {
        let spot = self.spot(at);
        let steps = &self.tables.trace.steps;
        let enabled_at = &At {
            lanes: enabled,
            ..*at
        };
        if spot.is_in_library
            && (steps.last()).is_some_and(|it| (it.warp, it.kind) == (warp, StepKind::Line))
        {
            return (self.operations).instruction(
                &mut self.tables,
                enabled_at,
                instruction,
                registers,
            );
        }
        let goes_on = self.open[warp as usize].as_ref().is_some_and(|open| {
            let step = &steps[open.step];
            (open.step + 1 == steps.len() && step.kind == StepKind::Line)
                && (open.at.lanes, open.at.frame) == (at.lanes, at.frame)
                && open.at.pc < at.pc
                && (spot.is_stray || spot.place == step.place)
                && !begins_a_trip(&open.spot.variables, &spot.variables)
        });
        if !goes_on {
            // A jump alone is no step: it would show the lanes that skip an `if` as running it.
            if instruction.class == Class::Branch && instruction.guard.is_none() {
                return;
            }
            self.close(warp, Some((at, &spot, registers)));
            self.push(StepKind::Line, warp, spot.place);
        }
        let step = self.tables.trace.steps.len() - 1;
        let open = self.open[warp as usize].get_or_insert_with(|| Open {
            step,
            at: *at,
            spot: Arc::clone(&spot),
            ptx_lines: Vec::new(),
            written: Vec::new(),
            held: Held::default(),
        });
        open.at = *at;
        if !spot.is_stray {
            open.spot = spot;
        }
        open.ptx_lines.push(at.origin.ptx_line);
        open.written.extend(&instruction.writes);
        if !matches!(instruction.class, Class::Compute(..)) {
            open.held = Held::of(&open.spot.variables, registers);
        }
        // Lanes that do not take a branch have still decided it.
        self.tables.trace.steps[step].lanes |= match instruction.class {
            Class::Branch => at.lanes.0,
            _ => enabled.0,
        };
        (self.operations).instruction(&mut self.tables, enabled_at, instruction, registers);
    }

    /// Completes a warp's latest step, given what it does `next`.
    fn close(&mut self, warp: u32, next: Option<(&At, &Spot, &dyn RegisterFile)>) {
        let Some(mut open) = self.open[warp as usize].take() else {
            return;
        };
        let (last, trace) = (&open.spot.variables, &self.tables.trace);
        let line = trace.places[trace.steps[open.step].place as usize].line;
        let is_same_call = |at: &At| (at.frame, at.routine) == (open.at.frame, open.at.routine);
        let (shown, held) = match next.filter(|(at, ..)| is_same_call(at)) {
            Some((at, spot, registers)) => {
                // Where other lanes go next, the variables may be in other registers.
                let goes_there = (open.at.lanes - at.lanes).is_empty();
                let next = if goes_there { &spot.variables[..] } else { &[] };
                let shown = after_line(last, next, line, &open.written);
                let held = Held::of(shown.iter().copied(), registers);
                (shown, held)
            }
            None => (Vec::from_iter(last), open.held),
        };
        let variables = (self.variables).show(&mut self.tables, (warp, &open.at), &shown, &held);
        open.ptx_lines.dedup();
        let ptx = self.tables.row(&open.ptx_lines);
        let step = &mut self.tables.trace.steps[open.step];
        (step.variables, step.ptx) = (variables, ptx);
    }

    fn spot(&mut self, at: &At) -> Arc<Spot> {
        if self.listed.insert(at.routine) {
            self.list(at.routine);
        }
        let spot = self.spots.entry((at.routine, at.pc)).or_insert_with(|| {
            let code = self.launch.code_of(at.routine);
            let (before, after) = code.split_at(at.pc);
            let mut near = after.iter().chain(before.iter().rev());
            let located = near.find(|it| it.origin.source.is_some());
            let origin = located.map_or(at.origin, |it| it.origin);
            Arc::new(Spot {
                place: self.tables.place(self.launch.locate(origin)),
                is_stray: origin != at.origin,
                is_in_library: located.is_none()
                    && (self.launch.code().iter()).any(|it| it.origin.source.is_some()),
                variables: self.launch.variables_at(at.routine, at.pc),
            })
        });
        Arc::clone(spot)
    }

    /// Adds a routine's PTX to the trace.
    fn list(&mut self, routine: RoutineId) {
        let lines = Vec::from_iter(self.launch.ptx_of(routine).lines());
        for &Instruction { origin, .. } in self.launch.code_of(routine) {
            let line = origin.ptx_line;
            if self.tables.trace.ptx.last().is_some_and(|it| it.0 == line) {
                continue;
            }
            let text = lines.get((line as usize).wrapping_sub(1)).unwrap_or(&"");
            let text = Vec::from_iter(text.split_whitespace()).join(" ");
            let place = self.tables.place(self.launch.locate(origin));
            self.tables.trace.ptx.push((line, place, text));
        }
    }
}
