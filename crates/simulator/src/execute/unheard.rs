//! Marks what the blocks outside a sample write, which the checker would otherwise take for unwritten.

use sim_events::{Address, Mask, Space};

use super::locate::addresses;
use super::turn::Turn;
use crate::memory::address::space_of;
use crate::registers::Registers;

impl Turn<'_, '_> {
    /// For an access that has passed the bounds check.
    #[inline(never)]
    pub(super) fn mark_written(
        &mut self,
        registers: &Registers,
        address: &Address,
        bytes: u32,
        lanes: Mask,
    ) {
        if !matches!(address.space, None | Some(Space::Global)) {
            return;
        }
        let (addresses, bytes) = (addresses(registers, address), u64::from(bytes));
        let mut starts = lanes.lanes().map(|lane| addresses[lane]).peekable();
        while let Some(start) = starts.next() {
            let mut end = start + bytes;
            while starts.next_if_eq(&end).is_some() {
                end += bytes;
            }
            // Registered buffers may adjoin, so a run can cross from one to the next.
            if space_of(start) == Space::Global
                && let Some(allocation) = self.allocation(start)
            {
                let offset = start - allocation.start;
                allocation.mark_written(offset, (end - start).min(allocation.bytes - offset));
            }
        }
    }
}
