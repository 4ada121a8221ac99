//! One block's copy of a shared buffer, since the block's last barrier.
//!
//! Between two barriers, a tile is often only read. Such reads cannot race unless a write follows,
//! so they are put off in a list, which the next barrier throws away.

use crate::access::WARP_SIZE;
use crate::record::Record;
use crate::shadow::Shadow;

/// So many reads are put off at most, which bounds the list's memory.
const MOST_DEFERRED: usize = 2048;

#[derive(Default)]
pub struct SharedBuffer {
    pub shadow: Shadow,
    pub deferred: Vec<DeferredRead>,
    pub is_written: bool,
}

pub struct DeferredRead {
    pub record: Record,
    pub bytes: u32,
    pub offsets: [u32; WARP_SIZE],
}

impl SharedBuffer {
    /// Puts off a weak read, if that can be done.
    #[inline(always)]
    pub fn defer(
        &mut self,
        record: Record,
        bytes: u32,
        addresses: &[u64; WARP_SIZE],
        origin: u64,
    ) -> bool {
        let can_wait = !self.is_written && self.deferred.len() < MOST_DEFERRED;
        if can_wait {
            let mut offsets = [0; WARP_SIZE];
            for (offset, address) in offsets.iter_mut().zip(addresses) {
                *offset = address.wrapping_sub(origin) as u32;
            }
            self.deferred.push(DeferredRead {
                record,
                bytes,
                offsets,
            });
        }
        can_wait
    }

    #[inline]
    pub fn clear(&mut self) {
        self.shadow.clear();
        self.deferred.clear();
        self.is_written = false;
    }
}
