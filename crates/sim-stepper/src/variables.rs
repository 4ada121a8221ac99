//! The values of a step's Rust variables, lane by lane.

use fnv::FnvHashMap;
use sim_events::{
    Access, At, LaneState, Mask, PerLane, Register, RegisterFile, RoutineId, Space, Variable,
};
use sim_report::trace::{self, RowNumber};

use crate::tables::Tables;

/// Copies of the registers that some variables depend on.
#[derive(Clone, Default, PartialEq)]
pub struct Held(Vec<(Register, PerLane<u64>)>);

impl Held {
    pub fn of<'a>(
        variables: impl IntoIterator<Item = &'a Variable>,
        registers: &dyn RegisterFile,
    ) -> Self {
        let needed = variables.into_iter().flat_map(Variable::registers);
        Self(needed.map(|it| (it, registers.read(it))).collect())
    }

    fn get(&self, register: Register) -> Option<&PerLane<u64>> {
        self.0.iter().find(|it| it.0 == register).map(|it| &it.1)
    }
}

/// The bytes of local memory, by warp, lane and address.
type Stacks = FnvHashMap<(u32, usize, u64), u8>;

#[derive(Default)]
pub struct Variables {
    numbers: FnvHashMap<(RoutineId, usize), u32>,
    /// By warp and variable. Most keep their value from one step to the next.
    latest: FnvHashMap<(u32, u32), (Variable, Mask, Held, RowNumber)>,
    stacks: Stacks,
}

struct Lane<'a> {
    warp: u32,
    lane: usize,
    held: &'a Held,
    stacks: &'a Stacks,
}

impl LaneState for Lane<'_> {
    fn register(&self, register: Register) -> Option<u64> {
        Some(self.held.get(register)?[self.lane])
    }

    fn memory(&self, address: u64, bytes: u32) -> Option<u64> {
        (0..u64::from(bytes)).try_fold(0, |value, byte| {
            let key = (self.warp, self.lane, address.wrapping_add(byte));
            Some(value | u64::from(*self.stacks.get(&key)?) << (8 * byte))
        })
    }
}

fn is_in_memory(variable: &Variable) -> bool {
    variable.pieces.iter().any(|piece| piece.is_in_memory)
}

/// Whether an unrolled loop begins another trip between two instructions: a constant changes.
pub fn begins_a_trip(before: &[Variable], after: &[Variable]) -> bool {
    let is_constant = |it: &Variable| !it.pieces.is_empty() && it.registers().next().is_none();
    (before.iter().zip(after)).any(|(old, new)| {
        old.id == new.id && is_constant(old) && is_constant(new) && old.pieces != new.pieces
    })
}

/// What to show for a step of `line` that wrote `written`: the variables at its last instruction, with
/// what the line has done to them. The compiler records that at the next instruction.
pub fn after_line<'a>(
    last: &'a [Variable],
    next: &'a [Variable],
    line: u32,
    written: &[Register],
) -> Vec<&'a Variable> {
    let is_result = |it: &Variable| {
        (it.registers()).any(|register| written.iter().any(|other| other.low == register.low))
    };
    let mut shown = Vec::from_iter(last);
    for new in next {
        match shown.iter().position(|old| old.id == new.id) {
            Some(old) if is_result(new) => shown[old] = new,
            Some(old) if shown[old].pieces.is_empty() && new.local.line == line => shown[old] = new,
            None if new.local.line == line => shown.push(new),
            _ => {}
        }
    }
    shown
}

impl Variables {
    pub fn note(&mut self, warp: u32, at: &At, access: &Access<'_>) {
        let (Space::Local, Some(values)) = (access.space, access.written) else {
            return;
        };
        for lane in at.lanes.lanes() {
            let bytes = values.of(lane).to_le_bytes();
            for (address, &byte) in (access.addresses[lane]..).zip(&bytes[..access.bytes as usize])
            {
                self.stacks.insert((warp, lane, address), byte);
            }
        }
    }

    /// The row for [`trace::Step::variables`].
    pub fn show(
        &mut self,
        tables: &mut Tables,
        (warp, at): (u32, &At),
        variables: &[&Variable],
        held: &Held,
    ) -> RowNumber {
        let mut pairs = Vec::new();
        for &variable in variables {
            let local = &variable.local;
            let known = self.numbers.entry((at.routine, variable.id));
            let number = *known.or_insert_with(|| {
                tables.trace.variables.push(trace::Variable {
                    name: local.name.clone(),
                    rust_type: local.rust_type.clone(),
                    function: (local.depth > 0).then(|| local.function.clone()),
                });
                tables.trace.variables.len() as u32 - 1
            });
            let values = self.values(tables, (warp, number), at.lanes, variable, held);
            pairs.extend([number, values]);
        }
        tables.row(&pairs)
    }

    fn values(
        &mut self,
        tables: &mut Tables,
        key @ (warp, _): (u32, u32),
        lanes: Mask,
        variable: &Variable,
        held: &Held,
    ) -> RowNumber {
        if let Some((old, old_lanes, old_held, row)) = self.latest.get(&key)
            && (&old.pieces, *old_lanes) == (&variable.pieces, lanes)
            && old_held.0.iter().all(|it| held.get(it.0) == Some(&it.1))
            && !is_in_memory(variable)
        {
            return *row;
        }
        let own = variable.registers();
        let own = Held(own.filter_map(|it| Some((it, *held.get(it)?))).collect());
        let first = lanes.first();
        let is_uniform = !is_in_memory(variable)
            && (own.0.iter()).all(|(_, row)| lanes.lanes().all(|lane| row[lane] == row[first]));
        let shown = if is_uniform { Mask::lane(first) } else { lanes };
        let row = tables.lane_row(shown, &mut |tables, lane| {
            let stacks = &self.stacks;
            let lane = Lane {
                warp,
                lane,
                held,
                stacks,
            };
            (variable.show(&lane)).map_or(Tables::EMPTY_TEXT, |text| tables.text(text))
        });
        self.latest.insert(key, (variable.clone(), lanes, own, row));
        row
    }
}
