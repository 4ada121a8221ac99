//! What a location's value carries from the threads that released it to those that acquire it.

use rustc_hash::FxHashMap;

use crate::access::Scope;
use crate::clock::Clock;
use crate::record::{BlockId, Class};

/// Knowledge on its way through a release or an acquire pattern.
#[derive(Clone, Default)]
pub struct Scoped {
    /// Passes between the threads of one block, whatever their scopes.
    pub block: Clock,
    /// Passes between any two threads, if both use the device's scope.
    pub device: Clock,
}

impl Scoped {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.block.is_empty() && self.device.is_empty()
    }

    #[inline]
    pub fn join(&mut self, other: &Self) {
        self.block.join(&other.block);
        self.device.join(&other.device);
    }

    /// Puts in a thread's latest knowledge, which includes all that it put in before.
    #[inline]
    pub fn release(&mut self, scope: Scope, clock: Clock) {
        if matches!(scope, Scope::Device) {
            self.device = clock.clone();
        }
        self.block = clock;
    }
}

/// The releases of one *release sequence*: a strong write, and the atomics that followed it.
#[derive(Clone)]
pub struct Message {
    by_block: FxHashMap<BlockId, Clock>,
    device: Clock,
    /// What would be released if every scope were the device's. It only explains races.
    pub ignoring_scopes: Clock,
    last_write: (BlockId, Class),
}

impl Message {
    #[inline]
    pub fn new(block: BlockId, class: Class) -> Self {
        Self {
            by_block: FxHashMap::default(),
            device: Clock::default(),
            ignoring_scopes: Clock::default(),
            last_write: (block, class),
        }
    }

    /// Only an access that is morally strong with the last write can read or extend the sequence.
    #[inline]
    pub fn reaches(&self, block: BlockId, class: Class) -> bool {
        let (writer, written) = self.last_write;
        !written.conflict(class).holds_between(writer, block)
    }

    #[inline]
    pub fn extend(&mut self, block: BlockId, class: Class, released: &Scoped) {
        self.last_write = (block, class);
        if !released.is_empty() {
            let of_block = self.by_block.entry(block).or_default();
            of_block.join(&released.block);
            self.device.join(&released.device);
            self.ignoring_scopes.join(&released.block);
        }
    }

    #[inline]
    pub fn for_block(&self, block: BlockId) -> Scoped {
        Scoped {
            block: self.by_block.get(&block).cloned().unwrap_or_default(),
            device: self.device.clone(),
        }
    }
}
