//! Works out how much of some work is done, and how long the rest will take.

use std::ops::Range;
use std::time::Duration;

use driver::LaunchProgress;

/// Follows work that is made of steps, each with a known share of the whole.
#[derive(Default)]
pub struct Pace {
    step: Range<f64>,
    /// The share of the step that is done, as far as a long launch has shown.
    within_step: f64,
    last_launch: Option<u64>,
    /// How much had been done when it last grew, and at what time.
    advance: (f64, Duration),
}

impl Pace {
    pub fn begin_step(&mut self, step: Range<f64>) {
        (self.step, self.within_step) = (step, 0.0);
    }

    /// A launch that is seen twice is long, and is taken for the whole of its step.
    pub fn observe(&mut self, launch: Option<LaunchProgress>, elapsed: Duration) {
        if let Some(LaunchProgress { launch, done }) = launch
            && self.last_launch.replace(launch) == Some(launch)
        {
            self.within_step = done;
        }
        if self.done() != self.advance.0 {
            self.advance = (self.done(), elapsed);
        }
    }

    /// From 0 to 1.
    pub fn done(&self) -> f64 {
        self.step.start + (self.step.end - self.step.start) * self.within_step
    }

    /// At the speed so far. `None` before anything is done, and once the guess has run out.
    pub fn time_left(&self, elapsed: Duration) -> Option<Duration> {
        let (done, at) = self.advance;
        let whole = Duration::try_from_secs_f64(at.as_secs_f64() / done).ok()?;
        whole.checked_sub(elapsed).filter(|left| !left.is_zero())
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, LaunchProgress, Pace};

    #[test]
    fn only_a_long_launch_moves_the_estimate_within_a_step() {
        let (mut pace, seconds) = (Pace::default(), Duration::from_secs);
        pace.begin_step(0.0..0.5);
        for launch in 0..3 {
            pace.observe(Some(LaunchProgress { launch, done: 0.25 }), seconds(1));
        }
        assert_eq!((pace.done(), pace.time_left(seconds(1))), (0.0, None));
        pace.observe(
            Some(LaunchProgress {
                launch: 2,
                done: 0.5,
            }),
            seconds(10),
        );
        assert_eq!(pace.done(), 0.25);
        assert_eq!(pace.time_left(seconds(11)), Some(seconds(29)));
        assert_eq!(pace.time_left(seconds(41)), None);
    }
}
