//! Lends a lesson's launches to a benchmark harness, so that no launch is written twice.

use std::env;
use std::time::Duration;

use crate::cli::arguments;
use crate::lab::{Card, Setup};
use crate::{Entry, Error, Result};

/// A kernel that a lesson has prepared and is about to time.
pub struct TimedKernel<'a> {
    /// `gpu` or `sim`.
    pub device: &'static str,
    /// The variant's name, numbered if the variant times several things.
    pub label: &'a str,
    /// Launches it so many times, and returns their total time by events.
    pub time: &'a mut dyn FnMut(u64) -> Result<Duration>,
}

/// Runs `lesson` with its defaults, calling `measure` for each kernel that it times repeatedly.
/// Fails if the lesson's results are then wrong.
pub fn benchmark(lesson: &Entry, measure: &mut dyn FnMut(TimedKernel)) -> Result<()> {
    let choice = env::var(driver::DEVICE_VARIABLE)
        .unwrap_or_default()
        .parse();
    let card = Card::open(choice.map_err(|error| Error::Input(format!("{error}")))?)?;
    let defaults = arguments::lesson(lesson).get_matches_from([lesson.name]);
    let setup = Setup {
        card: &card,
        variant: None,
        shape: lesson.size.default_on(card.kind),
        output: None,
        times_host: false,
        is_inspected: false,
        // Checking would be timed too.
        reports: driver::observe(driver::Observation::default()),
        measure: Some(measure),
    };
    (lesson.run)(&defaults, setup)?.conclude()
}
