//! Lends a lesson's launches to a benchmark harness, so that no launch is written twice.

use std::env;

use cli_options::arguments;
use lab::{Card, Entry, Error, Result, Setup, TimedKernel};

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
        is_benchmark: true,
        is_sampled: false,
        // Checking would be timed too.
        reports: driver::observe(driver::Observation::default()),
        question: None,
        recorded_row: None,
        measure: Some(measure),
    };
    (lesson.run)(&defaults, setup)?.conclude()
}
