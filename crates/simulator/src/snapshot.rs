//! A copy of global memory, and how memory has come to differ from it.

use std::slice;
use std::sync::Arc;

use crate::memory::Allocation;

pub struct Snapshot(Vec<(Arc<Allocation>, Vec<u8>)>);

/// Two versions of one allocation.
pub struct Difference {
    pub allocation: Arc<Allocation>,
    /// Of the first byte that differs.
    pub offset: usize,
    versions: [Vec<u8>; 2],
}

#[derive(Clone, Copy)]
pub enum Float {
    Single,
    Double,
}

fn contents(allocation: &Allocation) -> &[u8] {
    // SAFETY: the allocation has so many bytes, and no kernel runs while the slice is in use.
    unsafe { slice::from_raw_parts(allocation.host(), allocation.bytes as usize) }
}

impl Snapshot {
    pub fn of(allocations: impl IntoIterator<Item = Arc<Allocation>>) -> Self {
        let with_copy = |allocation: Arc<Allocation>| {
            let copy = contents(&allocation).to_vec();
            (allocation, copy)
        };
        Self(allocations.into_iter().map(with_copy).collect())
    }

    /// The same allocations, as they are now.
    pub fn again(&self) -> Self {
        Self::of(self.0.iter().map(|(allocation, _)| Arc::clone(allocation)))
    }

    pub fn restore(&self) {
        for (allocation, copy) in &self.0 {
            if contents(allocation) != copy {
                // SAFETY: the copy is as long as the allocation, and no kernel is running.
                unsafe { allocation.host().copy_from(copy.as_ptr(), copy.len()) };
            }
        }
    }

    /// Takes out the allocations that now hold something else, so that each is reported once.
    pub fn take_differing(&mut self) -> Vec<Difference> {
        let differing = (self.0).extract_if(.., |(allocation, copy)| contents(allocation) != copy);
        let difference = |(allocation, copy): (Arc<Allocation>, Vec<u8>)| {
            let now = contents(&allocation).to_vec();
            Difference {
                allocation,
                offset: copy.iter().zip(&now).take_while(|(a, b)| a == b).count(),
                versions: [copy, now],
            }
        };
        differing.map(difference).collect()
    }
}

impl Difference {
    pub fn address(&self) -> u64 {
        self.allocation.start + self.offset as u64
    }

    pub fn as_integers(&self, offset: usize, bytes: usize) -> [u64; 2] {
        self.versions.each_ref().map(|version| {
            let digits = version[offset..].iter().take(bytes).rev();
            digits.fold(0, |value, &byte| value << 8 | u64::from(byte))
        })
    }

    pub fn as_floats(&self, offset: usize, float: Float) -> [f64; 2] {
        (self.as_integers(offset, float.bytes())).map(|bits| float.of(bits))
    }

    /// The largest change over the largest changed value. Integers that are read as floats are
    /// subnormal, and count as wholly different.
    pub fn relative_size(&self, float: Float) -> f64 {
        let (mut change, mut largest) = (0.0_f64, 0.0_f64);
        for offset in (0..self.versions[0].len()).step_by(float.bytes()) {
            let [usual, other] = self.as_floats(offset, float);
            if usual.to_bits() == other.to_bits() {
                continue;
            }
            let is_plain = |value: f64| value == 0.0 || float.is_normal(value);
            if !is_plain(usual) || !is_plain(other) {
                return f64::INFINITY;
            }
            change = change.max((usual - other).abs());
            largest = largest.max(usual.abs());
        }
        change / largest
    }
}

impl Float {
    pub fn bytes(self) -> usize {
        match self {
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    pub fn of(self, bits: u64) -> f64 {
        match self {
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    fn is_normal(self, value: f64) -> bool {
        match self {
            Self::Single => (value as f32).is_normal(),
            Self::Double => value.is_normal(),
        }
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Self::Single => format!("{:?}", value as f32),
            Self::Double => format!("{value:?}"),
        }
    }
}
