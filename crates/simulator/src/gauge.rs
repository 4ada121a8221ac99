//! How far the running launch has come, for any thread to read while it runs.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
pub struct Gauge {
    launches: AtomicU64,
    /// 0 between launches.
    expected_blocks: AtomicU64,
    finished_blocks: AtomicU64,
}

/// One reading of a [`Gauge`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LaunchProgress {
    /// How many launches came before this one.
    pub launch: u64,
    /// The share of its blocks that have finished, from 0 to 1.
    pub done: f64,
}

impl Gauge {
    /// `None` between launches.
    pub fn read(&self) -> Option<LaunchProgress> {
        let (launch, expected) = (
            self.launches.load(Relaxed),
            self.expected_blocks.load(Relaxed),
        );
        (expected > 0).then(|| LaunchProgress {
            launch,
            done: (self.finished() as f64 / expected as f64).min(1.0),
        })
    }

    /// Adds to the blocks that the launch is going to run.
    pub(crate) fn expect(&self, blocks: u64) {
        self.expected_blocks.fetch_add(blocks, Relaxed);
    }

    pub(crate) fn finish(&self, blocks: u32) {
        self.finished_blocks.fetch_add(blocks.into(), Relaxed);
    }

    pub(crate) fn finished(&self) -> u64 {
        self.finished_blocks.load(Relaxed)
    }

    pub(crate) fn end_launch(&self) {
        self.expected_blocks.store(0, Relaxed);
        self.finished_blocks.store(0, Relaxed);
        self.launches.fetch_add(1, Relaxed);
    }
}
