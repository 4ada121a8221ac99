//! Remembers why the latest call failed, since a status code alone says little.

use std::cell::RefCell;
use std::fmt::{self, Display};

use cuda_api::{Status, status};

/// A failed driver call.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What the driver returned. `cust` reports some of these only as `UnknownError`.
    pub status: Status,
    /// The cause, where more is known than the status.
    pub explanation: Option<String>,
}

thread_local! {
    static LATEST: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// The latest failure of a driver call on this thread, if it has not been taken yet.
pub fn take_failure() -> Option<Failure> {
    LATEST.take()
}

pub(crate) fn record(status: Status, explanation: Option<String>) {
    // After a kernel's fault every call fails alike, and only the first knows the cause.
    let is_fault = (status::ILLEGAL_ADDRESS..=status::LAUNCH_FAILED).contains(&status);
    // This fails only while the thread is ending, when nobody is left to ask.
    let _ = LATEST.try_with(|latest| {
        let earlier = latest
            .take()
            .filter(|earlier| is_fault && earlier.status == status);
        let explanation = explanation.or(earlier.and_then(|earlier| earlier.explanation));
        latest.replace(Some(Failure {
            status,
            explanation,
        }));
    });
}

/// A status in words, followed by the name to search for.
pub(crate) fn describe(status: Status) -> String {
    match status::description(status).zip(status::name(status)) {
        Some((words, name)) => format!("{} ({})", words.to_string_lossy(), name.to_string_lossy()),
        None => format!("the driver returned error {status}"),
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&describe(self.status))?;
        match &self.explanation {
            Some(explanation) => write!(formatter, "\n{explanation}"),
            None => Ok(()),
        }
    }
}
