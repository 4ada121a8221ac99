//! What a thread can learn about itself and its launch.

use std::time::{SystemTime, UNIX_EPOCH};

use ptx_parser::Type;
use sim_events::{Mask, Register};
use sim_report::ThreadId;

use super::turn::Turn;
use crate::alu::extend;
use crate::program::Special;
use crate::registers::{Registers, Row};

impl Turn<'_, '_> {
    pub(super) fn thread(&self, lane: usize) -> ThreadId {
        ThreadId {
            block: self.block.indices.map(|row| row[lane]),
            thread: self.grid.thread_indices[self.warp.index].map(|row| row[lane]),
        }
    }

    pub(super) fn read_special(
        &mut self,
        registers: &mut Registers,
        destination: Register,
        special: Special,
        lanes: Mask,
    ) {
        let launch = self.grid.launch;
        let same = |value: u32| (value.into(), [value; _]);
        let each = |row: Row| (0_u64, row);
        let (whole, low) = match special {
            Special::ThreadIndex(axis) => each(self.grid.thread_indices[self.warp.index][axis]),
            Special::BlockIndex(axis) => each(self.block.indices[axis]),
            Special::BlockSize(axis) => same(launch.shape.block[axis]),
            Special::GridSize(axis) => same(launch.shape.grid[axis]),
            Special::Lane => each(std::array::from_fn(|lane| lane as u32)),
            Special::Warp => same(self.warp.index as u32),
            Special::LaneMask { below, own, above } => each(std::array::from_fn(|lane| {
                let parts = [
                    (below, Mask::below(lane)),
                    (own, Mask::lane(lane)),
                    (above, Mask::ALL - Mask::below(lane + 1)),
                ];
                parts
                    .iter()
                    .filter(|part| part.0)
                    .map(|part| part.1.0)
                    .sum()
            })),
            Special::ActiveMask => same(lanes.0),
            Special::Multiprocessor => {
                same((self.block.number % u64::from(self.grid.card.multiprocessors)) as u32)
            }
            Special::DynamicSharedBytes => same(launch.shape.dynamic_shared_bytes),
            Special::TotalSharedBytes => {
                let bytes = launch.kernel.static_shared_bytes + launch.shape.dynamic_shared_bytes;
                same(bytes.next_multiple_of(self.grid.card.shared_allocation_unit))
            }
            Special::GridWorkspace { is_high } => {
                let address = launch.grid_workspace.unwrap_or(0);
                same((if is_high { address >> 32 } else { address }) as u32)
            }
            // The simulator has no cycles. Its clock counts steps, so that it only ever goes forward.
            Special::Clock => {
                self.warp.clock += 1;
                (self.warp.clock, [self.warp.clock as u32; _])
            }
            Special::Nanoseconds => {
                let now = SystemTime::now()
                    .duration_since(UNIX_EPOCH)
                    .unwrap_or_default()
                    .as_nanos() as u64;
                (now, [now as u32; _])
            }
        };
        write_halves(registers, destination, &low, (whole >> 32) as u32, lanes);
    }

    pub(super) fn read_parameter(
        &self,
        registers: &mut Registers,
        destination: Register,
        offset: usize,
        ty: Type,
        lanes: Mask,
    ) {
        let bytes = &self.grid.launch.arguments[offset..][..ty.bytes() as usize];
        let value = extend(
            ty,
            bytes
                .iter()
                .rev()
                .fold(0, |value, &byte| value << 8 | u64::from(byte)),
        );
        write_halves(
            registers,
            destination,
            &[value as u32; _],
            (value >> 32) as u32,
            lanes,
        );
    }
}

fn write_halves(
    registers: &mut Registers,
    destination: Register,
    low: &Row,
    high: u32,
    lanes: Mask,
) {
    registers.write_row(destination.low, low, lanes);
    if destination.is_wide() {
        registers.write_row(destination.high, &[high; _], lanes);
    }
}
