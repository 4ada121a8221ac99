//! Runs rustc or clippy on a unit.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use ptx_stamp::Record;

use super::library::{Library, write_sources};
use super::unit::{Root, Unit};
use super::{RUSTC_FLAGS, TARGET};
use crate::toolchain::Toolchain;
use crate::{Error, Result};

/// What rustc made of a unit.
pub struct Compiled {
    /// Unoptimised LLVM bitcode.
    pub bitcode: Vec<u8>,
    /// The user's files that it read, the unit's own first.
    pub sources: Vec<Record>,
}

pub fn compile(toolchain: &Toolchain, library: &Library, unit: &Unit) -> Result<Compiled> {
    loop {
        let started = SystemTime::now();
        let mut rustc = Command::new(toolchain.program("rustc"));
        // Fuller debug information would mark the PTX `debug`, and the driver would not optimise it.
        rustc.arg("-Cdebuginfo=line-directives-only");
        let [bitcode, dependencies] = run(rustc, library, unit, ["llvm-bc", "dep-info"])?;
        let sources = sources_read(unit, &String::from_utf8_lossy(&dependencies));
        let sources = sources.map_err(Error::input)?;
        // A file that was saved meanwhile may not be what rustc saw.
        let meanwhile = started..SystemTime::now();
        let saved = |source: &Record| source.path.metadata().and_then(|data| data.modified()).ok();
        if !sources
            .iter()
            .filter_map(saved)
            .any(|time| meanwhile.contains(&time))
        {
            return Ok(Compiled { bitcode, sources });
        }
    }
}

/// Compiles `unit` again, to LLVM assembly that describes every type.
pub fn describe_types(toolchain: &Toolchain, library: &Library, unit: &Unit) -> Result<String> {
    let mut rustc = Command::new(toolchain.program("rustc"));
    rustc.args(["-Cdebuginfo=full", "--cap-lints=allow"]);
    let [assembly] = run(rustc, library, unit, ["llvm-ir"])?;
    Ok(String::from_utf8_lossy(&assembly).into_owned())
}

/// Reads rustc's list of dependencies, which has a Makefile's empty rule for each file.
fn sources_read(unit: &Unit, dependencies: &str) -> io::Result<Vec<Record>> {
    let rules = dependencies.lines().filter(|line| !line.starts_with("# "));
    let paths = rules.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")));
    let (made_up_root, copies) = match &unit.root {
        Root::Files(files) => (Some(&files[0].path), &files[1..]),
        Root::Text(_) => (None, &[][..]),
    };
    let mut paths: Vec<_> = paths.filter(|path| Some(path) != made_up_root).collect();
    paths.sort_by_key(|path| (Path::new(path) != Path::new(&unit.label), path.clone()));
    let record = |path: &String| match copies.iter().find(|copy| copy.path == *path) {
        Some(copy) => Ok(Record::of_contents(
            &unit.base.join(path),
            copy.text.as_bytes(),
        )),
        None => Record::of_file(&unit.base.join(path)),
    };
    paths.iter().map(record).collect()
}

/// Runs clippy on `unit`, with the workspace's lints and with warnings denied.
pub fn lint(toolchain: &Toolchain, library: &Library, unit: &Unit) -> Result<()> {
    let mut clippy = Command::new(toolchain.program("clippy-driver"));
    clippy.args([
        "-Dwarnings",
        "-Wunsafe_op_in_unsafe_fn",
        "-Wclippy::undocumented_unsafe_blocks",
    ]);
    run(clippy, library, unit, ["metadata"]).map(drop)
}

/// Returns the contents of the file that the compiler emitted for each of `kinds`.
fn run<const N: usize>(
    mut compiler: Command,
    library: &Library,
    unit: &Unit,
    kinds: [&str; N],
) -> Result<[Vec<u8>; N]> {
    let scratch = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
    let scratch = scratch.path();
    for kind in kinds {
        let mut emit = OsString::from(format!("--emit={kind}="));
        emit.push(scratch.join(kind));
        compiler.arg(emit);
    }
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
        .arg("--out-dir")
        .arg(scratch);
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
    let mut emitted = [const { Vec::new() }; N];
    for (contents, kind) in emitted.iter_mut().zip(kinds) {
        *contents = fs::read(scratch.join(kind)).map_err(Error::at(scratch))?;
    }
    Ok(emitted)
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
