//! The storage of a module's global, constant and shared variables.

use std::sync::Arc;

use crate::memory::{Allocation, Kind, Memory};

pub struct Variables {
    pub memory: Arc<Memory>,
    /// The global and the constant variables.
    pub allocations: Vec<Arc<Allocation>>,
    /// By slot.
    pub constants: Vec<Arc<Allocation>>,
    /// By slot. Each block gets its own copy.
    pub shared: Vec<SharedVariable>,
}

pub struct SharedVariable {
    pub name: String,
    /// `None` for dynamic shared memory, which each launch sizes.
    pub bytes: Option<u64>,
    pub align: u32,
}

impl Variables {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self {
            memory: Arc::clone(memory),
            allocations: Vec::new(),
            constants: Vec::new(),
            shared: Vec::new(),
        }
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Allocation>> {
        self.allocations
            .iter()
            .find(|allocation| matches!(&allocation.kind, Kind::Variable(own) if own == name))
    }

    pub fn constant_bytes(&self) -> u64 {
        self.constants.iter().map(|constant| constant.bytes).sum()
    }
}

impl Drop for Variables {
    fn drop(&mut self) {
        for allocation in &self.allocations {
            self.memory.free(allocation.start, |_| true);
        }
    }
}
