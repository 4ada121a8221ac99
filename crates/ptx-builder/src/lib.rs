//! Compiles kernels written on `cuda_std` to PTX, with stock rustc and its own LLVM.
//!
//! It stands in for `cuda_builder` and `rustc_codegen_nvvm`, and is called the same way:
//!
//! ```no_run
//! use ptx_builder::{Arch, PtxBuilder};
//!
//! PtxBuilder::new("kernels").arch(Arch::Sm70).copy_to("kernels/ptx").build()?;
//! # Ok::<(), ptx_builder::Error>(())
//! ```

mod cache;
mod error;
mod llvm;
mod output;
mod parallel;
mod recipe;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};

use ptx_stamp::{KernelCrate, Source, Toolkit};

pub use error::{Error, Result};
use parallel::in_parallel;
pub use recipe::Arch;
use recipe::{Recipe, Unit};

/// A build of one kernel crate, or of one source file.
#[derive(Clone, Debug)]
pub struct PtxBuilder {
    input: PathBuf,
    arch: Arch,
    output: Option<PathBuf>,
    all: bool,
}

impl PtxBuilder {
    /// Starts a build of `path`: a crate's directory, or a `.rs` file that is the body of a module.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            input: path.as_ref().to_owned(),
            arch: Arch::default(),
            output: None,
            all: false,
        }
    }

    /// Sets the oldest GPU to support. A module can raise it with `cuda_ext::compute_capability!`.
    pub fn arch(mut self, arch: Arch) -> Self {
        self.arch = arch;
        self
    }

    /// Sets where the PTX goes: for a crate a directory, by default its `ptx`; for a source file a
    /// `.ptx` file, by default beside it.
    pub fn copy_to(mut self, path: impl AsRef<Path>) -> Self {
        self.output = Some(path.as_ref().to_owned());
        self
    }

    /// Has a crate's modules compiled even if their sources have not changed, as they must be after
    /// a change to the builder itself.
    pub fn all(mut self, all: bool) -> Self {
        self.all = all;
        self
    }

    /// Compiles the file, or those of the crate's modules whose PTX is out of date, and returns the
    /// paths written. Progress and warnings go to standard error. A failure leaves the old PTX.
    pub fn build(&self) -> Result<Vec<PathBuf>> {
        let toolkit = Toolkit::read().map_err(Error::input)?;
        if self.is_crate() {
            self.build_crate(toolkit)
        } else {
            self.build_file(toolkit)
        }
    }

    /// The message to show if a crate's `ptx` directory is out of date. Needs no toolchain.
    pub fn check(&self) -> Result<Option<String>> {
        ptx_stamp::complaint(&self.input).map_err(Error::input)
    }

    /// Runs clippy, with warnings denied, on the kernels and the extension crate as the GPU sees them.
    pub fn clippy(&self) -> Result<()> {
        let toolkit = Toolkit::read().map_err(Error::input)?;
        let units = if self.is_crate() {
            let kernels = KernelCrate::read(&self.input, &toolkit).map_err(Error::input)?;
            kernels
                .modules
                .iter()
                .map(|module| Unit::module(&self.input, module))
                .collect()
        } else {
            vec![self.file_unit()?]
        };
        let recipe = Recipe::new(toolkit)?;
        recipe.prepare(units.iter())?;
        recipe.lint_extension()?;
        in_parallel(&units, |unit| recipe.lint(unit)).map(drop)
    }

    fn is_crate(&self) -> bool {
        self.input.join("src/lib.rs").exists()
    }

    fn file_unit(&self) -> Result<Unit> {
        let refusal = |cause| Error::Input(format!("{} {cause}", self.input.display()));
        if !has_extension(&self.input, "rs") {
            return Err(refusal("is neither a Rust source file (.rs) nor a crate"));
        }
        let path = self.input.to_str();
        let path =
            path.ok_or_else(|| refusal("has a name that is not UTF-8, which rustc needs"))?;
        Ok(Unit::file(
            &Source::read(Path::new(""), path).map_err(Error::input)?,
        ))
    }

    fn build_file(&self, toolkit: Toolkit) -> Result<Vec<PathBuf>> {
        let unit = self.file_unit()?;
        let output = self
            .output
            .clone()
            .unwrap_or_else(|| self.input.with_extension("ptx"));
        if !has_extension(&output, "ptx") {
            let output = output.display();
            return Err(Error::Input(format!(
                "the output must be a .ptx file, not {output}"
            )));
        }
        let ptx = Recipe::new(toolkit)?.make_ptx(&unit, self.arch)?;
        output::save(&output, "", &unit, &ptx)?;
        Ok(vec![output])
    }

    fn build_crate(&self, toolkit: Toolkit) -> Result<Vec<PathBuf>> {
        let directory = self
            .output
            .clone()
            .unwrap_or_else(|| self.input.join("ptx"));
        let kernels = KernelCrate::read(&self.input, &toolkit).map_err(Error::input)?;
        for leftover in kernels.leftovers(&directory) {
            fs::remove_file(&leftover).map_err(|error| {
                Error::Input(format!("cannot remove {}: {error}", leftover.display()))
            })?;
            eprintln!("     Removed {}", leftover.display());
        }

        let mut stale = Vec::new();
        for module in &kernels.modules {
            let path = module.ptx_path(&directory);
            let stamp = format!("{} for {}\n", module.stamp, self.arch);
            if self.all || !module.is_fresh(&directory, &stamp) {
                stale.push((Unit::module(&self.input, module), stamp, path));
            }
        }
        if stale.is_empty() {
            return Ok(Vec::new());
        }
        let recipe = Recipe::new(toolkit)?;
        recipe.prepare(stale.iter().map(|(unit, ..)| unit))?;
        in_parallel(&stale, |(unit, stamp, path)| {
            output::save(path, stamp, unit, &recipe.make_ptx(unit, self.arch)?)?;
            Ok(path.clone())
        })
    }
}

/// Whatever its case, since some editors save `KERNEL.RS`.
fn has_extension(path: &Path, wanted: &str) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
