//! Work that a thread starts and that goes on beside it: a bulk copy or a `wgmma`.
//!
//! It reaches memory through the [async proxy](https://docs.nvidia.com/cuda/parallel-thread-execution/#async-proxy).

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Job {
    pub queue: Queue,
    /// It is complete once its queue is, up to this number. The jobs of one group have the same.
    pub number: u64,
    /// What a copy moves, with any part of its box that is outside the array.
    pub bytes: u64,
}

/// What a thread waits on. The jobs of one queue complete in the order of their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Queue {
    /// The bulk loads that count on the barrier at this generic address.
    Mbarrier(u64),
    /// The `wgmma`s of the event's warpgroup.
    Warpgroup,
    /// The bulk stores of the event's thread.
    BulkStores,
    /// The same stores, as far as the reading of their sources.
    BulkSources,
}
