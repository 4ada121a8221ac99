//! The numbers that a launch is given, and those that it should give.

use std::path::PathBuf;

use clap::ArgMatches;
use lab::Result;

use crate::arguments::Arguments;
use crate::constant::Constant;
use crate::expect::Reference;
use crate::kernel::Kernel;
use crate::usage::refusal;

pub struct Data {
    pub arguments: Arguments,
    pub constants: Vec<Constant>,
    pub references: Vec<Reference>,
}

impl Data {
    pub fn read(options: &ArgMatches, kernel: &Kernel) -> Result<Self> {
        let mut arguments = Arguments::bind(kernel, &texts(options, "arg"))
            .map_err(|problem| refusal(kernel, &problem))?;
        let constants = Constant::read_all(&texts(options, "const"), kernel)?;
        let tolerance = options.get_one("tolerance").copied();
        let references =
            Reference::read_all(&texts(options, "expect"), tolerance, &mut arguments.buffers)?;
        Ok(Self {
            arguments,
            constants,
            references,
        })
    }

    /// Those that it was read from, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let references = self.references.iter().map(|it| &it.buffer);
        let buffers = self.arguments.buffers.iter().chain(references);
        (buffers.flat_map(|it| &it.file)).chain(self.constants.iter().flat_map(|it| &it.file))
    }

    /// What the user should know about how it was read.
    pub fn notes(&self) -> Vec<String> {
        let references = self.references.iter().map(|it| &it.buffer);
        let buffers = self.arguments.buffers.iter().chain(references);
        let toothless = self.references.iter().filter(|it| it.is_toothless());
        (buffers.flat_map(|it| it.notes()))
            .chain(self.constants.iter().flat_map(|it| &it.notes))
            .cloned()
            .chain(toothless.map(|it| {
                let origin = &it.origin;
                format!("the tolerance is so wide that zeros would match {origin}: try --tolerance rel=1e-4")
            }))
            .collect()
    }
}

pub fn texts<'a>(options: &'a ArgMatches, name: &str) -> Vec<&'a str> {
    let values = options.get_many::<String>(name).unwrap_or_default();
    values.map(String::as_str).collect()
}
