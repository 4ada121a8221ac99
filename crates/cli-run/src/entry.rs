//! Where `warplab run` begins: it watches, or it gets a program and runs that once.

use std::path::PathBuf;

use clap::ArgMatches;
use lab::Result;
use view_text::source::Embedded;

use crate::program::Program;
use crate::round::Round;
use crate::{command, compile, watch};

pub fn run(options: &ArgMatches, embedded: Embedded) -> Result<()> {
    let path: &PathBuf = options.get_one("file").expect("the file is required");
    match Round::of_this_process() {
        Some(round) => round.play(path, options, |program| {
            command::run(program, options, embedded, true)
        }),
        None if options.get_flag("watch") => watch::run(path, options),
        None if compile::is_rust(path) => {
            let scratch = compile::scratch()?;
            let program = compile::program(path, scratch.path())?;
            command::run(&program, options, embedded, false)
        }
        None => command::run(&Program::read(path)?, options, embedded, false),
    }
}
