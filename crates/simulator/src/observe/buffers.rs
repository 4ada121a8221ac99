//! The memory that threads can share, piece by piece.

use std::collections::HashMap;
use std::sync::Arc;

use ptx_parser::Space;

use super::Intent;
use crate::Launch;
use crate::memory::{Allocation, address};

/// A global allocation or a shared variable.
pub struct Buffer {
    /// Its generic address, which is the same in every block.
    pub start: u64,
    pub bytes: u64,
    pub name: String,
    /// `None` for shared memory.
    pub allocation: Option<Arc<Allocation>>,
}

impl Buffer {
    pub fn offset_of(&self, address: u64) -> u64 {
        address.wrapping_sub(self.start)
    }

    pub fn is_shared(&self) -> bool {
        self.allocation.is_none()
    }

    /// Completes a sentence about a thread.
    pub fn action(&self, intent: Intent, offset: u64) -> String {
        format!("{} offset {offset} of {}", intent.verb(), self.name)
    }
}

pub struct Buffers<'a> {
    launch: &'a Launch<'a>,
    by_start: HashMap<u64, Buffer>,
}

impl<'a> Buffers<'a> {
    pub fn new(launch: &'a Launch<'a>) -> Self {
        Self {
            launch,
            by_start: HashMap::new(),
        }
    }

    pub fn starting_at(&self, start: u64) -> &Buffer {
        &self.by_start[&start]
    }

    /// `None` for memory that is private or read-only.
    pub fn holding(&mut self, address: u64) -> Option<&Buffer> {
        let launch = self.launch;
        let variables = &launch.module.variables;
        Some(match address::space_of(address) {
            Space::Shared => {
                let slot = address::slot_at(address as u32)?;
                let (variable, start) = (
                    &variables.shared[slot],
                    address::window(Space::Shared) + address::of_slot(slot),
                );
                let bytes = variable
                    .bytes
                    .unwrap_or(launch.shape.dynamic_shared_bytes.into());
                self.by_start.entry(start).or_insert_with(|| Buffer {
                    start,
                    bytes,
                    name: launch.name_shared(slot),
                    allocation: None,
                })
            }
            Space::Global => {
                let allocation = variables.memory.find(address)?;
                let (start, bytes) = (allocation.start, allocation.bytes);
                self.by_start.entry(start).or_insert_with(|| Buffer {
                    start,
                    bytes,
                    name: launch.name_global(&allocation.kind, start, bytes),
                    allocation: Some(allocation),
                })
            }
            _ => return None,
        })
    }
}
