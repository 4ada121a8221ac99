//! One piece of global memory, and the pool that it is charged to.

use std::alloc::{self, Layout};
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};

use ptx_parser::signature;
use sim_events::Written;

use super::cell::WORD_BYTES;

/// How an allocation came to be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Device,
    Array,
    /// From `malloc` in a kernel.
    Heap,
    /// A module's global or constant variable.
    Variable(String),
    Managed,
    Pinned,
    /// The program's own memory, lent to the device.
    Registered,
}

/// What the host calls an allocation, and what it holds.
pub struct Label {
    pub name: String,
    pub element: Arc<signature::Layout>,
}

impl Kind {
    /// What stands before an index into it, for want of a better name.
    pub fn label(&self) -> &str {
        match self {
            Self::Variable(name) => name,
            Self::Array => "array",
            Self::Heap => "heap",
            _ => "buffer",
        }
    }

    /// Whether the host reaches this memory by the same address as the device.
    pub fn is_host_visible(&self) -> bool {
        matches!(self, Self::Managed | Self::Pinned | Self::Registered)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device => write!(f, "a buffer"),
            Self::Array => write!(f, "an array"),
            Self::Heap => write!(f, "a block of the device heap"),
            Self::Variable(name) => write!(f, "`{name}`"),
            Self::Managed => write!(f, "a managed buffer"),
            Self::Pinned | Self::Registered => write!(f, "a pinned host buffer"),
        }
    }
}

/// A budget of bytes: a device's memory, or its heap.
#[derive(Debug)]
pub struct Pool {
    capacity: u64,
    used: AtomicU64,
}

impl Pool {
    pub fn new(capacity: u64) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            used: AtomicU64::new(0),
        })
    }

    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    pub fn available(&self) -> u64 {
        self.capacity - self.used.load(Relaxed)
    }

    pub(super) fn charge(self: &Arc<Self>, bytes: u64) -> Option<Charge> {
        let fitting = |used: u64| {
            used.checked_add(bytes)
                .filter(|&total| total <= self.capacity)
        };
        self.used.try_update(Relaxed, Relaxed, fitting).ok()?;
        Some(Charge {
            pool: Arc::clone(self),
            bytes,
        })
    }
}

/// Bytes taken from a pool, and given back on drop.
pub(super) struct Charge {
    pool: Arc<Pool>,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.pool.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Whole words of zeroed host memory, which the system commits only as it is touched.
pub(super) struct Backing {
    pub pointer: *mut u8,
    layout: Layout,
}

impl Backing {
    pub fn new(bytes: u64) -> Option<Self> {
        let bytes = bytes.max(1).checked_next_multiple_of(WORD_BYTES)?;
        let layout = Layout::from_size_align(usize::try_from(bytes).ok()?, 16).ok()?;
        // SAFETY: the size is not zero.
        let pointer = unsafe { alloc::alloc_zeroed(layout) };
        (!pointer.is_null()).then(|| Self { pointer, layout })
    }
}

impl Drop for Backing {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.pointer, self.layout) }
    }
}

pub struct Allocation {
    /// Its first address on the device.
    pub start: u64,
    pub bytes: u64,
    pub kind: Kind,
    pub label: OnceLock<Label>,
    pub(super) host: *mut u8,
    pub(super) freed: AtomicBool,
    /// `None` where writes are not tracked, and all of it counts as written.
    pub(crate) written: Option<Arc<Written>>,
    pub(super) _backing: Option<Backing>,
}

// SAFETY: the bytes behind `host` are only ever reached through raw pointers, whose users answer
// for their synchronisation.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// The host memory that holds its `bytes` bytes for as long as `self` lives. It is aligned as
    /// `start` is, up to 16.
    pub fn host(&self) -> *mut u8 {
        self.host
    }

    /// Notes that the host, or a block that the checker does not hear, has written these bytes.
    #[inline(never)]
    pub fn mark_written(&self, offset: u64, bytes: u64) {
        if let Some(written) = &self.written {
            written.mark_beside_others(offset, bytes);
        }
    }

    /// Notes that these bytes are a copy of those at `from` in `source`, and so no more written.
    #[inline(never)]
    pub fn copy_written(&self, offset: u64, source: &Self, from: u64, bytes: u64) {
        match (&self.written, &source.written) {
            (Some(written), Some(source)) => written.copy(offset, source, from, bytes),
            _ => self.mark_written(offset, bytes),
        }
    }

    /// Notes that these bytes hold nothing that a kernel may rely on. Any past the end are ignored.
    #[inline(never)]
    pub fn mark_unwritten(&self, offset: u64, bytes: u64) {
        if let Some(written) = &self.written {
            written.forget(offset, bytes.min(self.bytes.saturating_sub(offset)));
        }
    }

    /// Whether every word that holds one of its bytes is valid. The program's own memory may share
    /// its first and last word with something else.
    pub(crate) fn is_whole_words(&self) -> bool {
        self.kind != Kind::Registered || (self.start | self.bytes).is_multiple_of(WORD_BYTES)
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }

    pub fn is_freed(&self) -> bool {
        self.freed.load(Relaxed)
    }
}
