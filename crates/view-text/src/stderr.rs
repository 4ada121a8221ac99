//! Messages on standard error. If that cannot be written there is nowhere to say so, and the exit
//! status still tells the outcome, so these never fail. (`eprintln!` would panic.)

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use console::style;

pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(message: impl Display) {
    note(format!(
        "{} {message}",
        style("warning:").for_stderr().yellow().bold()
    ));
}

pub fn complain(error: impl Display) {
    note(format!(
        "{} {error}",
        style("error:").for_stderr().red().bold()
    ));
}

/// Runs `work`, and gives the `message` if that takes long enough to look like a hang.
pub fn note_if_slow<T>(message: &str, work: impl FnOnce() -> T) -> T {
    const PATIENCE: Duration = Duration::from_secs(10);
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            if finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                note(message);
            }
        });
        work()
    })
}
