//! A launch, as its observers see it.

use sim_events::{Buffer, Instruction, LaunchView, Origin, RoutineId, Shape, Space};
use sim_report::Location;

use crate::launch::Launch;
use crate::memory::{Kind, address};

impl LaunchView for Launch<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn code(&self) -> &[Instruction] {
        self.code_of(self.kernel.routine)
    }

    fn code_of(&self, routine: RoutineId) -> &[Instruction] {
        self.module.program.describe(routine)
    }

    fn locate(&self, origin: Origin) -> Location {
        self.module.program.locate(origin)
    }

    fn buffer_at(&self, address: u64) -> Option<Buffer> {
        let variables = &self.module.variables;
        match address::space_of(address) {
            Space::Shared => {
                let slot = address::slot_at(address as u32)?;
                let declared = variables.shared.get(slot)?.bytes;
                Some(Buffer {
                    start: address::window(Space::Shared) + address::of_slot(slot),
                    bytes: declared.unwrap_or(self.shape.dynamic_shared_bytes.into()),
                    name: self.name_shared(slot),
                    is_shared: true,
                    is_heap: false,
                    written: None,
                })
            }
            Space::Global => {
                let allocation = variables.memory.find(address)?;
                let (start, bytes) = (allocation.start, allocation.bytes);
                Some(Buffer {
                    start,
                    bytes,
                    name: self.name_global(&allocation.kind, start, bytes),
                    is_shared: false,
                    is_heap: allocation.kind == Kind::Heap,
                    written: allocation.written.clone(),
                })
            }
            Space::Constant => {
                let slot = address::slot_at(address as u32)?;
                let constant = variables.constants.get(slot)?;
                Some(Buffer {
                    start: address::window(Space::Constant) + address::of_slot(slot),
                    bytes: constant.bytes,
                    name: format!("the constant {}", constant.kind),
                    is_shared: false,
                    is_heap: false,
                    written: constant.written.clone(),
                })
            }
            _ => None,
        }
    }

    fn blocks_may_communicate(&self) -> bool {
        self.kernel.communicates
    }
}
