//! Measures device work, by events or by the host's clock.

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Add;
use std::time::{Duration, Instant};

use cust::context::CurrentContext;
use cust::event::{Event, EventFlags};
use cust::stream::Stream;
use util_text::format;

use crate::error::Result;

/// A GPU's launches are repeated for about this long, within these counts.
const SAMPLING_SECONDS: f64 = 0.2;
const FEWEST_SAMPLES: usize = 3;
const MOST_SAMPLES: usize = 101;

/// How long something took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Duration);

impl Time {
    pub fn seconds(self) -> f64 {
        self.0.as_secs_f64()
    }

    pub fn milliseconds(self) -> f64 {
        self.0.as_nanos() as f64 / 1e6
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sum for Time {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::default(), Self::add)
    }
}

impl Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ms", format::measurement(self.milliseconds()))
    }
}

/// A pair of events on a stream.
pub struct Timer<'a> {
    stream: &'a Stream,
    start: Event,
    stop: Event,
}

impl Timer<'_> {
    pub fn around(&self, launch: impl FnOnce() -> launch::Result<()>) -> launch::Result<()> {
        self.start.record(self.stream)?;
        launch()?;
        Ok(self.stop.record(self.stream)?)
    }
}

/// The times of `count` launches. All are queued before any is waited for, so that the GPU is not
/// left waiting for the host between an event and its kernel.
pub fn by_events(
    stream: &Stream,
    count: usize,
    launch: &mut dyn FnMut(&Timer) -> launch::Result<()>,
) -> Result<Vec<Time>> {
    let event = || Event::new(EventFlags::DEFAULT);
    let timers = (0..count).map(|_| {
        Ok(Timer {
            stream,
            start: event()?,
            stop: event()?,
        })
    });
    let timers: Vec<Timer> = timers.collect::<Result<_>>()?;
    timers.iter().try_for_each(launch)?;
    stream.synchronize()?;
    let elapsed = |timer: &Timer| {
        let milliseconds = timer.stop.elapsed_time_f32(&timer.start)?;
        Ok(Time(Duration::from_nanos(
            (f64::from(milliseconds) * 1e6) as u64,
        )))
    };
    timers.iter().map(elapsed).collect()
}

pub fn by_host_clock(repeat: bool, work: &mut dyn FnMut() -> launch::Result<()>) -> Result<Time> {
    let mut once = || {
        CurrentContext::synchronize()?;
        let started = Instant::now();
        work()?;
        CurrentContext::synchronize()?;
        Ok(Time(started.elapsed()))
    };
    typical(repeat, &mut |count| (0..count).map(|_| once()).collect())
}

/// One sample; or, if `repeat`, the median of those that follow it, since the first pays for
/// warming up.
pub fn typical(repeat: bool, samples: &mut dyn FnMut(usize) -> Result<Vec<Time>>) -> Result<Time> {
    let first = samples(1)?[0];
    if !repeat {
        return Ok(first);
    }
    let count = ((SAMPLING_SECONDS / first.seconds()) as usize).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let mut times = samples(count)?;
    times.sort_unstable();
    Ok(times[count / 2])
}

/// A kernel that a lesson has prepared and is about to time.
pub struct TimedKernel<'a> {
    /// `gpu` or `sim`.
    pub device: &'static str,
    /// The variant's name, numbered if the variant times several things.
    pub label: &'a str,
    /// Launches it so many times, and returns their total time by events.
    pub time: &'a mut dyn FnMut(u64) -> Result<Duration>,
}
