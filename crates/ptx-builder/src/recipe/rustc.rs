//! Runs rustc or clippy on a unit.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use super::library::{Library, write_sources};
use super::unit::{Root, Unit};
use super::{RUSTC_FLAGS, TARGET};
use crate::toolchain::Toolchain;
use crate::{Error, Result};

/// Compiles `unit` to unoptimised LLVM bitcode.
pub fn compile(toolchain: &Toolchain, library: &Library, unit: &Unit) -> Result<Vec<u8>> {
    let mut rustc = Command::new(toolchain.program("rustc"));
    // Fuller debug information would mark the PTX `debug`, and the driver would not optimise it.
    rustc.args(["--emit=llvm-bc", "-Cdebuginfo=line-directives-only"]);
    run(rustc, library, unit)
}

/// Runs clippy on `unit`, with the workspace's lints and with warnings denied.
pub fn lint(toolchain: &Toolchain, library: &Library, unit: &Unit) -> Result<()> {
    let mut clippy = Command::new(toolchain.program("clippy-driver"));
    clippy.args(["--emit=metadata", "-Dwarnings"]);
    clippy.args([
        "-Wunsafe_op_in_unsafe_fn",
        "-Wclippy::undocumented_unsafe_blocks",
    ]);
    run(clippy, library, unit).map(drop)
}

/// Returns the file that the compiler emitted.
fn run(mut compiler: Command, library: &Library, unit: &Unit) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
    let scratch = scratch.path();
    let emitted = scratch.join("emitted");
    compiler
        .env("RUSTC_BOOTSTRAP", "1")
        .args([
            "--target",
            TARGET,
            "--crate-type=rlib",
            "--crate-name",
            unit.crate_name(),
        ])
        .args(["--edition", unit.edition])
        .args(RUSTC_FLAGS)
        .args(library.rustc_arguments(unit.crate_name())?)
        .arg("-o")
        .arg(&emitted);
    if io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) {
        compiler.arg("--color=always");
    }
    give_root(&mut compiler, unit, scratch).map_err(Error::at(scratch))?;

    let output = compiler
        .output()
        .map_err(Error::at(Path::new(compiler.get_program())))?;
    let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Err(Error::Compile {
            input: unit.label.clone(),
            diagnostics,
        });
    }
    eprint!("{diagnostics}");
    fs::read(&emitted).map_err(Error::at(&emitted))
}

/// Names the crate root in such a way that every path rustc reports is the one the user knows.
fn give_root(compiler: &mut Command, unit: &Unit, scratch: &Path) -> io::Result<()> {
    let working_directory = match &unit.root {
        Root::Files(files) => {
            write_sources(scratch, files)?;
            compiler
                .current_dir(scratch)
                .arg(&files[0].path)
                .stdin(Stdio::null());
            scratch.canonicalize()?
        }
        Root::Text(text) => {
            let root = scratch.join("root.rs");
            fs::write(&root, text)?;
            compiler.arg("-").stdin(fs::File::open(root)?);
            env::current_dir()?
        }
    };
    if Path::new(&unit.label).is_relative() {
        let mut remap = OsString::from("--remap-path-prefix=");
        remap.extend([working_directory.as_os_str(), "=".as_ref()]);
        compiler.arg(remap);
    }
    Ok(())
}
