//! Which bytes of some memory have been written: a bit for each.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

/// One thread at a time may mark it: the driver's, or a checked launch's only core.
pub struct Written(Box<[AtomicU8]>);

impl Written {
    #[inline]
    pub fn nothing(bytes: u64) -> Self {
        Self((0..bytes.div_ceil(8)).map(|_| AtomicU8::new(0)).collect())
    }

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

    /// For an aligned piece of at most 8 bytes.
    #[inline]
    pub fn any(&self, offset: u64, bytes: u64) -> bool {
        u16::from(self.0[offset as usize / 8].load(Relaxed)) >> (offset % 8) & ((1 << bytes) - 1)
            != 0
    }
}
