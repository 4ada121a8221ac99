//! Undoes the instructions that touch no buffer.

use sim_events::{Class, Mask, Operation, PerLane, Place, Register, RowId, Type, show_number};
use sim_report::Site;
use sim_report::story::Role;

use super::state::{Here, Slicer};
use crate::live::{self, Byte, FrameId, Owners};
use crate::log::{Act, Rarity};
use crate::steps::{self, Key};

pub fn rows(register: Register) -> impl Iterator<Item = RowId> {
    [register.low, register.high]
        .into_iter()
        .take(1 + usize::from(register.is_wide()))
}

impl<'a> Slicer<'a> {
    pub(super) fn undo_in_registers(&mut self, here: &Here<'a>, block: &mut live::Block) {
        if let Some(matrix) = here.instruction.matrix {
            return self.undo_matrix(here, matrix, &mut block.registers);
        }
        let Act::Rarity(index) = here.entry.act else {
            return undo_compute(here, &mut block.registers);
        };
        match &here.stint.rarities[index as usize] {
            Rarity::Shuffle { sources, values } => {
                let source = |lane: usize| Mask::lane(sources[lane].into());
                self.undo_collective(here, &mut block.registers, Role::Shuffle, values, source);
            }
            Rarity::Combination { members, values } => {
                let members = |lane: usize| Mask(members[lane]);
                self.undo_collective(here, &mut block.registers, Role::Vote, values, members);
            }
            Rarity::Passage { frame, values } => {
                for &(from, to, bytes) in values {
                    undo_passage(here, block, from, (*frame, to), bytes);
                }
            }
            Rarity::Birth { operands, results } => {
                self.note_birth(here, &block.registers, operands, results)
            }
        }
    }

    fn undo_collective(
        &mut self,
        here: &Here<'a>,
        registers: &mut live::Registers,
        role: Role,
        values: &PerLane<u64>,
        sources: impl Fn(usize) -> Mask,
    ) {
        let (frame, lanes) = (here.frame(), here.entry.lanes);
        let is_shuffle = role == Role::Shuffle;
        let (mut owners, mut given) = (PerLane::default(), PerLane::<Owners>::default());
        for (place, register) in here.instruction.writes.iter().enumerate() {
            // A shuffle's second result says only whether its source is in range.
            let ignored = &mut PerLane::default();
            registers.take(
                frame,
                register.low,
                lanes,
                if place == 0 || !is_shuffle {
                    &mut owners
                } else {
                    ignored
                },
            );
        }
        let key = Key {
            role,
            kernel: &here.launch.kernel,
            location: here.location,
            buffer: None,
        };
        for lane in (0..32).rev().filter(|&lane| !owners[lane].is_empty()) {
            let act = steps::Act {
                launch: here.stint.block.0,
                thread: here.thread(lane),
                buffer: None,
                address: 0,
                bytes: 4,
                value: values[lane].into(),
                before: None,
                source: is_shuffle.then(|| here.thread(sources(lane).first())),
                notation: (!is_shuffle).then(|| notation_of(&here.instruction.opcode)),
            };
            let causes = self.steps.add(key, act, owners[lane]);
            sources(lane)
                .lanes()
                .for_each(|source| given[source] |= causes);
        }
        for row in rows(here.instruction.reads[0]) {
            registers.add(frame, row, Mask::ALL, &given);
        }
    }

    fn note_birth(
        &mut self,
        here: &Here<'a>,
        registers: &live::Registers,
        operands: &[PerLane<u64>],
        results: &PerLane<u64>,
    ) {
        let Class::Compute(operation, ty) = here.instruction.class else {
            return;
        };
        let row = here.instruction.writes[0].low;
        let show = |bits: u64| show_number(bits.into(), ty.bytes(), ty.name());
        let matters = |lane: usize| registers.get(here.frame(), row, lane).is_non_finite;
        let Some(lane) = here.entry.lanes.filter(matters).lanes().next() else {
            return;
        };
        let what = match (operation, operands.len()) {
            (Operation::Divide, _) => "a division",
            (Operation::Multiply, 3) => "a multiply-add",
            (Operation::Multiply, _) => "a multiplication",
            (Operation::Add, _) => "an addition or subtraction",
            _ => match here.instruction.opcode.split('.').next() {
                Some("sqrt") => "the square root",
                Some("rsqrt") => "the reciprocal square root",
                Some("rcp") => "the reciprocal",
                Some("ex2") => "the base-2 exponential",
                Some("lg2") => "the base-2 logarithm",
                _ => "a function",
            },
        };
        let (operands, result) = (
            Vec::from_iter(operands.iter().map(|it| show(it[lane]))),
            show(results[lane]),
        );
        self.births[usize::from(result == "NaN")] = Some(Site {
            location: here.location.clone(),
            thread: here.thread(lane),
            action: format!("gets {result} from {what} of {}", operands.join(" and ")),
        });
    }
}

/// How the result of a vote, a match or a reduction is written.
fn notation_of(opcode: &str) -> fn(u32) -> String {
    if opcode.starts_with("match") || opcode.contains("ballot") {
        |lanes| {
            let [a, b, c, d] = lanes.to_be_bytes();
            format!("0b{a:08b}_{b:08b}_{c:08b}_{d:08b}")
        }
    } else if opcode.starts_with("vote") {
        |truth| (truth != 0).to_string()
    } else if opcode.ends_with("s32") {
        |number| number.cast_signed().to_string()
    } else {
        |number| number.to_string()
    }
}

fn undo_compute(here: &Here<'_>, registers: &mut live::Registers) {
    let (frame, instruction) = (here.frame(), here.instruction);
    let written = instruction.writes.iter().flat_map(|&it| rows(it));
    let lanes =
        written.fold(Mask::NONE, |all, row| all | registers.lanes(frame, row)) & here.entry.lanes;
    if lanes.is_empty() {
        return;
    }
    let mut halves: [PerLane<Owners>; 2] = Default::default();
    for (half, row) in instruction
        .writes
        .iter()
        .flat_map(|&it| rows(it).enumerate())
    {
        registers.take(frame, row, lanes, &mut halves[half]);
    }
    let Class::Compute(operation, ty) = instruction.class else {
        return;
    };
    let mut whole: PerLane<Owners> = std::array::from_fn(|lane| halves[0][lane] | halves[1][lane]);
    let stays_non_finite = match (here.entry.act, operation) {
        (Act::Float(non_finite), _) => non_finite,
        (_, Operation::Compare) => Mask::NONE,
        _ => lanes,
    };
    (lanes - stays_non_finite)
        .lanes()
        .for_each(|lane| whole[lane].is_non_finite = false);

    // Two numbers often travel in one wide register, so moves and cuts keep its halves apart.
    let is_cut = operation == Operation::Convert
        && !ty.is_float()
        && instruction.writes.iter().all(|it| !it.is_wide());
    let by_halves = matches!(operation, Operation::Move | Operation::Select)
        && ty != Type::Pred
        && instruction.writes[0].is_wide();
    for (place, &source) in instruction.reads.iter().enumerate() {
        let lanes = match (here.entry.act, place) {
            (Act::Select(first), 0) => lanes & first,
            (Act::Select(first), 1) => lanes - first,
            _ => lanes,
        };
        for (half, row) in rows(source).enumerate().take(if is_cut { 1 } else { 2 }) {
            registers.add(
                frame,
                row,
                lanes,
                if by_halves && source.is_wide() {
                    &halves[half]
                } else {
                    &whole
                },
            );
        }
    }
}

fn undo_passage(
    here: &Here<'_>,
    block: &mut live::Block,
    from: Place,
    (frame, to): (u16, Place),
    bytes: u32,
) {
    let (warp, lanes) = (here.entry.warp, here.entry.lanes);
    let there: FrameId = (warp, frame);
    for word in 0..u64::from(bytes.div_ceil(4)) {
        let piece = |start: u64| start + 4 * word..start + u64::from(bytes).min(4 * word + 4);
        let row = |register| rows(register).nth(word as usize).unwrap_or(RowId::ZERO);
        let mut owners = PerLane::<Owners>::default();
        match to {
            Place::Register(to) => block.registers.take(there, row(to), lanes, &mut owners),
            Place::Local(to) => {
                for lane in lanes.lanes() {
                    if let Some(local) = block.local.get_mut(&(warp, lane)) {
                        local.take(piece(to), |_, byte| owners[lane] |= byte.owners);
                    }
                }
            }
        }
        match from {
            Place::Register(from) => block.registers.add(here.frame(), row(from), lanes, &owners),
            Place::Local(from) => {
                for lane in lanes.filter(|lane| !owners[lane].is_empty()).lanes() {
                    let byte = Byte {
                        owners: owners[lane],
                        read_at: None,
                    };
                    block
                        .local
                        .entry((warp, lane))
                        .or_default()
                        .add(piece(from), byte);
                }
            }
        }
    }
}
