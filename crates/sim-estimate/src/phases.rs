//! How long a block waits, if it has a multiprocessor to itself.
//!
//! Its warps work while others wait, but only between one barrier and the next. So each such phase is
//! timed on its own.

use sim_report::estimate::Cycles;

use crate::timeline::{Time, later};

/// The time of things that go on side by side. Those that are near each other get in each other's way:
/// two equal ones take 2^(1/3) times as long.
pub fn overlapped(times: impl IntoIterator<Item = f64>) -> f64 {
    times.into_iter().map(|it| it.powi(3)).sum::<f64>().cbrt()
}

/// The cycles that some warps keep each part of their multiprocessor busy.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub issue: f64,
    pub tensor: f64,
    pub wavefronts: f64,
    /// Its link to the L2 cache.
    pub link: f64,
}

impl Work {
    fn busiest_since(self, before: Self) -> f64 {
        (self.issue - before.issue)
            .max(self.tensor - before.tensor)
            .max(self.wavefronts - before.wavefronts)
            .max(self.link - before.link)
    }
}

#[derive(Default)]
pub struct Phases {
    pub work: Work,
    /// The work and the longest chain when the present phase began.
    before: (Work, Time),
    /// Of those that have ended.
    pub count: u32,
    time: Time,
}

impl Phases {
    /// The last of so many warps has come to a barrier, or to the end, after a chain of this length.
    pub fn end(&mut self, chain: Time, warps: u32, cycles: &Cycles) {
        let busy = self.work.busiest_since(self.before.0);
        let [warm, mut cold] = [0, 1].map(|side| (chain[side] - self.before.1[side]).max(0.0));
        // Device memory's latency varies, and the block waits for its unluckiest warp.
        if cold > warm + 1.0 {
            cold += cycles.straggler * f64::from(warps);
        }
        self.time[0] += overlapped([warm, busy]);
        self.time[1] += overlapped([cold, busy]);
        // Warps with barriers of their own can be behind those that came to the last.
        self.before = (self.work, later(self.before.1, chain));
        self.count += 1;
    }

    /// From its start to the next block's.
    pub fn whole(&self, cycles: &Cycles) -> Time {
        self.time.map(|time| cycles.block + time)
    }

    /// The latency that, overlapped with its work, gives that time.
    pub fn latency(&self, cycles: &Cycles) -> Time {
        let busy = self.work.busiest_since(Work::default());
        self.whole(cycles).map(|time| overlapped([time, -busy]))
    }
}
