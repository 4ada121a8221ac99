//! Standard output, which we share with whatever kernels print.

use std::fmt::Display;
use std::io::{self, Write};

use lab::{Error, Result};
use lab_verify::redirect;

pub fn print(text: impl Display) -> Result<()> {
    redirect::flush();
    match writeln!(io::stdout(), "{text}") {
        // The reader has had enough, and the command may still have files to write.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(unwritable),
    }
}

pub fn unwritable(error: io::Error) -> Error {
    Error::Input(format!("cannot write to standard output: {error}"))
}
