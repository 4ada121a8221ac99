//! `cargo xtask build-ptx`: compiles the lessons' kernels, or one file of the user's.

use std::path::PathBuf;

use anyhow::{Result, bail};
use ptx_builder::PtxBuilder;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask build-ptx
  cargo xtask build-ptx --file saxpy.rs --output saxpy.ptx")]
pub struct Options {
    /// Compile this file instead of the lessons' kernels
    #[arg(long, value_name = "ONE.rs")]
    file: Option<PathBuf>,
    /// Where the file's PTX goes [default: beside the file]
    #[arg(long, value_name = "ONE.ptx", requires = "file")]
    output: Option<PathBuf>,
    /// Compile nothing, and fail if the lessons' PTX is out of date
    #[arg(long, conflicts_with = "file")]
    check: bool,
    /// Compile all the lessons' kernels, changed or not, as after a change to the builder
    #[arg(long, conflicts_with_all = ["file", "check"])]
    all: bool,
}

pub fn run(options: Options) -> Result<()> {
    if options.check {
        return check();
    }
    let mut builder = options
        .file
        .map_or_else(kernels, PtxBuilder::new)
        .all(options.all);
    if let Some(output) = options.output {
        builder = builder.copy_to(output);
    }
    let written = builder.build()?;
    if written.is_empty() {
        eprintln!("       Fresh kernels/ptx");
    }
    for path in written {
        let path = path.strip_prefix(crate::repository()).unwrap_or(&path);
        eprintln!("       Wrote {}", path.display());
    }
    Ok(())
}

/// Fails if the committed PTX is out of date.
pub fn check() -> Result<()> {
    match kernels().check()? {
        Some(complaint) => bail!(complaint),
        None => Ok(()),
    }
}

/// The build of the lessons' kernels.
pub fn kernels() -> PtxBuilder {
    PtxBuilder::new(crate::repository().join("kernels"))
}
