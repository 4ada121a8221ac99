//! Remembers why the latest call failed, since a status code alone says little.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cuda_api::process::{at_exit, tell};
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

/// The latest cause that the program has not asked for. `cust` shows only a status.
fn untold() -> MutexGuard<'static, Option<String>> {
    static UNTOLD: Mutex<Option<String>> = Mutex::new(None);
    UNTOLD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has that cause printed when the program ends.
pub(crate) fn tell_at_exit() {
    extern "C" fn tell_untold() {
        untold().take().into_iter().for_each(tell);
    }
    at_exit(tell_untold);
}

/// Whether its failure is usually a probe's answer, or only follows from another failure.
fn is_incidental(function: &str) -> bool {
    [
        "Destroy",
        "Free",
        "Unload",
        "Release",
        "PointerGetAttribute",
    ]
    .iter()
    .any(|part| function.contains(part))
}

/// The latest failure of a driver call on this thread, if it has not been taken yet.
pub fn take_failure() -> Option<Failure> {
    untold().take();
    LATEST.take()
}

pub(crate) fn record(function: &str, status: Status, explanation: Option<String>) {
    if let Some(explanation) = explanation.as_ref().filter(|_| !is_incidental(function)) {
        *untold() = Some(format!("`{function}` failed: {explanation}"));
    }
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
