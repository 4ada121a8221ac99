//! Messages on standard error. If that cannot be written there is nowhere to say so, and the exit
//! status still tells the outcome, so these never fail. (`eprintln!` would panic.)

use std::fmt::Display;
use std::io::{self, Write};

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
