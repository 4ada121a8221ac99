//! What every copy comes down to: a box of rows, moved between two places. And fills.

use std::sync::Arc;

use simulator::memory::{Allocation, Kind};
use simulator::{HostWork, Intent, Region, Simulator};

use crate::clashes::{Use, User};
use crate::error::{Result, require};

/// Rows that have been checked to lie inside their allocation.
pub struct Rows {
    /// `None` for the program's own, pageable memory.
    pub allocation: Option<Arc<Allocation>>,
    pub start: u64,
    /// The steps between rows and between slices.
    pub pitch: u64,
    pub slice: u64,
}

impl Rows {
    pub fn is_pageable(&self) -> bool {
        self.allocation.is_none()
    }

    /// Pageable or pinned.
    pub fn is_on_host(&self) -> bool {
        (self.allocation.as_ref())
            .is_none_or(|memory| matches!(memory.kind, Kind::Pinned | Kind::Registered))
    }

    pub fn is_host_visible(&self) -> bool {
        (self.allocation.as_ref()).is_none_or(|memory| memory.kind.is_host_visible())
    }

    /// The host's pointer to a row and, unless it is pageable, where in what allocation it is.
    fn row(&self, y: u64, z: u64) -> (*mut u8, Option<(&Allocation, u64)>) {
        let address = self.start + y * self.pitch + z * self.slice;
        match &self.allocation {
            Some(memory) => {
                let offset = address - memory.start;
                (
                    memory.host().wrapping_add(offset as usize),
                    Some((memory, offset)),
                )
            }
            None => (
                std::ptr::with_exposed_provenance_mut(address as usize),
                None,
            ),
        }
    }

    /// A graph can outlive the memory that it was captured with.
    fn require_live(&self) -> Result {
        require(
            !self
                .allocation
                .as_ref()
                .is_some_and(|memory| memory.is_freed()),
            "a copy or fill uses a buffer that has been freed; keep a graph's buffers alive for as long as it is launched",
        )
    }

    fn used(&self, [width, height, depth]: [u64; 3], intent: Intent, by: User) -> Option<Use> {
        let starts = (0..depth)
            .flat_map(|z| (0..height).map(move |y| self.start + z * self.slice + y * self.pitch));
        self.allocation.is_some().then(|| Use {
            region: Region::of(starts.map(|start| start..start + width)),
            intent,
            by,
        })
    }
}

pub struct Transfer {
    pub to: Rows,
    pub from: Rows,
    /// Bytes in a row, rows and slices. None is 0.
    pub extent: [u64; 3],
    pub user: User,
}

impl Transfer {
    /// Copies the bytes, and which of them have been written.
    pub fn run(&self, simulator: &mut Simulator) -> Result<Vec<Use>> {
        self.to.require_live()?;
        self.from.require_live()?;
        let [width, height, depth] = self.extent;
        for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
            let ((target, to), (source, from)) = (self.to.row(y, z), self.from.row(y, z));
            // SAFETY: an allocation's rows are inside it, pageable rows are the caller's promise,
            // and no kernel runs while the driver is held.
            unsafe { target.copy_from(source, width as usize) };
            match (to, from) {
                (Some((to, at)), Some((from, source))) => to.copy_written(at, from, source, width),
                (Some((to, at)), None) => to.mark_written(at, width),
                (None, _) => {}
            }
            let [to, from] =
                [to, from].map(|side| side.map(|(memory, offset)| memory.start + offset));
            let bytes = width;
            match (to, from.filter(|_| !self.from.is_on_host())) {
                (Some(to), Some(from)) => simulator.note(HostWork::Copy { to, from, bytes }),
                (Some(to), None) => simulator.note(HostWork::Write { to, bytes }),
                (None, _) => {}
            }
        }
        if self.to.is_on_host() && !self.from.is_pageable() && depth == 1 {
            let (from, pitch, rows) = (self.from.start, self.from.pitch, height);
            simulator.note(HostWork::Download {
                from,
                width,
                rows,
                pitch,
            });
        }
        let sides = [(&self.to, Intent::Write), (&self.from, Intent::Read)];
        let used = |(rows, intent): (&Rows, _)| rows.used(self.extent, intent, self.user.clone());
        Ok(sides.into_iter().filter_map(used).collect())
    }
}

pub struct Fill {
    /// One row of `bytes` bytes, which is a multiple of the value's.
    pub to: Rows,
    pub bytes: u64,
    pub value: Vec<u8>,
}

impl Fill {
    pub fn run(&self, simulator: &mut Simulator) -> Result<Vec<Use>> {
        self.to.require_live()?;
        let (target, place) = self.to.row(0, 0);
        // SAFETY: the row is inside its allocation, and no kernel runs while the driver is held.
        let row = unsafe { std::slice::from_raw_parts_mut(target, self.bytes as usize) };
        let mut filled = self.value.len();
        row[..filled].copy_from_slice(&self.value);
        while filled < row.len() {
            let more = filled.min(row.len() - filled);
            row.copy_within(..more, filled);
            filled += more;
        }
        if let Some((memory, offset)) = place {
            memory.mark_written(offset, self.bytes);
            let (to, bytes) = (self.to.start, self.bytes);
            simulator.note(HostWork::Write { to, bytes });
        }
        Ok(Vec::from_iter(self.to.used(
            [self.bytes, 1, 1],
            Intent::Write,
            User::Copy,
        )))
    }
}
