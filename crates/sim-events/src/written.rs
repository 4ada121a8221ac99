//! Which bytes of some memory have been written: a bit for each.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

pub struct Written(Box<[AtomicU8]>);

impl Written {
    #[inline]
    pub fn nothing(bytes: u64) -> Self {
        Self((0..bytes.div_ceil(8)).map(|_| AtomicU8::new(0)).collect())
    }

    /// For the only thread that marks: a checked launch's one core.
    #[inline]
    pub fn mark(&self, offset: u64, bytes: u64) {
        let end = offset + bytes;
        for group in offset / 8..end.div_ceil(8) {
            let (first, last) = (offset.saturating_sub(8 * group), (end - 8 * group).min(8));
            let bits = &self.0[group as usize];
            bits.store(
                bits.load(Relaxed) | ((1_u16 << last) - (1 << first)) as u8,
                Relaxed,
            );
        }
    }

    /// Makes `bytes` bytes as written as those at `from` in `source`, which may be `self`.
    #[inline]
    pub fn copy(&self, offset: u64, source: &Self, from: u64, bytes: u64) {
        let bits_at = |at: u64| {
            let group = |index| {
                source
                    .0
                    .get(index)
                    .map_or(0, |bits: &AtomicU8| bits.load(Relaxed))
            };
            let index = at as usize / 8;
            (u16::from_le_bytes([group(index), group(index + 1)]) >> (at % 8)) as u8
        };
        let end = offset + bytes;
        let copy_group = |group: u64| {
            let (first, last) = (offset.saturating_sub(8 * group), (end - 8 * group).min(8));
            let mask = ((1_u16 << last) - (1 << first)) as u8;
            let new = bits_at(from + (8 * group + first - offset)) << first;
            let bits = &self.0[group as usize];
            bits.store(bits.load(Relaxed) & !mask | new & mask, Relaxed);
        };
        // As in `memmove`, the direction keeps an overlap from being read after it is replaced.
        let groups = offset / 8..end.div_ceil(8);
        if offset <= from {
            groups.for_each(copy_group);
        } else {
            groups.rev().for_each(copy_group);
        }
    }

    /// Like [`mark`](Self::mark), while other cores may be marking too.
    #[inline]
    pub fn mark_beside_others(&self, offset: u64, bytes: u64) {
        let end = offset + bytes;
        for group in offset / 8..end.div_ceil(8) {
            let (first, last) = (offset.saturating_sub(8 * group), (end - 8 * group).min(8));
            let (bits, new) = (
                &self.0[group as usize],
                ((1_u16 << last) - (1 << first)) as u8,
            );
            if new == u8::MAX {
                bits.store(new, Relaxed);
            } else if bits.load(Relaxed) & new != new {
                bits.fetch_or(new, Relaxed);
            }
        }
    }

    /// For an aligned piece of at most 8 bytes.
    #[inline]
    pub fn any(&self, offset: u64, bytes: u64) -> bool {
        u16::from(self.0[offset as usize / 8].load(Relaxed)) >> (offset % 8) & ((1 << bytes) - 1)
            != 0
    }

    /// Makes these bytes count as unwritten again.
    #[inline]
    pub fn forget(&self, offset: u64, bytes: u64) {
        let end = offset + bytes;
        for group in offset / 8..end.div_ceil(8) {
            let (first, last) = (offset.saturating_sub(8 * group), (end - 8 * group).min(8));
            match ((1_u16 << last) - (1 << first)) as u8 {
                u8::MAX => self.0[group as usize].store(0, Relaxed),
                some => drop(self.0[group as usize].fetch_and(!some, Relaxed)),
            }
        }
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|bits| bits.load(Relaxed) == 0)
    }
}
