//! What a detector is told.

pub const WARP_SIZE: usize = 32;

/// Some lanes of one warp.
#[derive(Debug, Clone, Copy)]
pub struct Warp {
    pub block: u64,
    /// Its number within the block, below 32.
    pub index: usize,
    /// Bit `i` stands for lane `i`.
    pub lanes: u32,
}

/// One instruction's access to one buffer. Its lanes take their turns from the lowest up.
#[derive(Debug, Clone, Copy)]
pub struct Access<'a> {
    pub warp: Warp,
    /// The caller's number for the instruction, which races quote. Those too high for
    /// [`Access::SITES`] are quoted as the highest.
    pub site: u32,
    pub memory: Memory,
    /// The buffer's first address.
    pub base: u64,
    pub addresses: &'a [u64; WARP_SIZE],
    /// For each lane: a power of two up to 16, to which the address is aligned.
    pub bytes: u32,
    pub operation: Operation,
    pub strength: Strength,
}

impl Access<'_> {
    pub const SITES: u32 = 1 << 17;
}

/// A buffer, by a small number that the caller gives it. Each block has its own shared buffers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Global(usize),
    Shared(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Read,
    /// A weak read of global memory that is compared with earlier accesses, and not remembered.
    Probe,
    Write,
    /// A read-modify-write that tells its thread the old value: `atom`.
    Update,
    /// One that does not, and so observes nothing: `red`, or an `atom` whose result is unused.
    Reduce,
}

impl Operation {
    #[inline]
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Read | Self::Probe)
    }

    #[inline]
    pub(crate) fn observes(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Weak,
    /// A volatile access is strong and relaxed, with the widest scope.
    Strong(Ordering, Scope),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

impl Ordering {
    #[inline]
    pub(crate) fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease)
    }

    #[inline]
    pub(crate) fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Block,
    /// Also `.sys`, since all the threads of a launch are on one device.
    Device,
}

/// The numbers of a mask's set bits, from the lowest up.
#[inline]
pub fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % WARP_SIZE)?;
        mask &= mask - 1;
        Some(bit)
    })
}
