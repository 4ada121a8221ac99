//! The copies that a warp has begun with `cp.async`, and has yet to wait for.

use std::collections::VecDeque;

use sim_events::{Access, At, Event, Intent, Mask, PerLane, Route, Space, Values};

use super::resources::Resources;

/// With more than this in flight, a warp's oldest copy lands unasked.
pub const MAX_IN_FLIGHT: usize = 256;

#[derive(Default)]
pub struct PendingCopies {
    /// How many groups each lane has committed.
    pub committed: PerLane<u32>,
    pub copies: VecDeque<Copy>,
}

pub struct Copy {
    pub lanes: Mask,
    pub groups: PerLane<u32>,
    /// Into the block's shared memory, which never moves.
    pub targets: PerLane<*mut u8>,
    pub data: PerLane<[u8; 16]>,
    pub bytes: usize,
    pub heard: Option<Box<Heard>>,
}

/// What listeners are told of a copy, when it starts and again when it lands.
pub struct Heard {
    pub at: At,
    pub sources: PerLane<u64>,
    /// The lanes whose source is not partial.
    pub whole: Mask,
    pub targets: PerLane<u64>,
}

impl Copy {
    pub fn announce(&self, lanes: Mask, has_landed: bool, resources: &mut Resources<'_>) {
        let Some(heard) = &self.heard else {
            return;
        };
        let words: [PerLane<u64>; 4] = std::array::from_fn(|word| {
            (self.data).map(|bytes| (u128::from_le_bytes(bytes) >> (32 * word)) as u64)
        });
        let values = Values {
            elements: &words[..self.bytes / 4],
            element_bytes: 4,
        };
        for (intent, space, addresses, lanes) in [
            (
                Intent::Read,
                Space::Global,
                &heard.sources,
                lanes & heard.whole,
            ),
            (Intent::Write, Space::Shared, &heard.targets, lanes),
        ] {
            let access = Access::weak(intent, space, Route::AsyncCopy, addresses, values);
            let event = match has_landed {
                true => Event::Landing(access),
                false => Event::Access(access),
            };
            if !lanes.is_empty() {
                resources.tell(&At { lanes, ..heard.at }, &event);
            }
        }
    }

    pub fn land(&mut self, lanes: Mask, resources: &mut Resources<'_>) {
        for lane in lanes.lanes() {
            // SAFETY: the targets were checked when the copy began, and only this core uses them.
            unsafe {
                self.targets[lane].copy_from_nonoverlapping(self.data[lane].as_ptr(), self.bytes)
            };
        }
        self.lanes -= lanes;
        if !lanes.is_empty() {
            self.announce(lanes, true, resources);
        }
    }
}

impl PendingCopies {
    pub fn commit(&mut self, lanes: Mask) {
        for lane in lanes.lanes() {
            self.committed[lane] = self.committed[lane].wrapping_add(1);
        }
    }

    pub fn clear(&mut self) {
        self.copies.clear();
    }
}
