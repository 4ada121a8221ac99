//! Builds the libraries that an answer for the host is linked with.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use cargo_metadata::Message;
use ptx_toolchain::{Missing, Rust};

use super::editor::furnish;
use crate::crates::FOLDER;
use crate::files::cannot;
use crate::{Error, Result, checkout};

/// What an answer and its judge can `use`.
const CRATES: [&str; 6] = [
    "cli_trial",
    "cuda_ext",
    "cust",
    "cust_ext",
    "lab_verify",
    "launch",
];

/// A command for rustc that knows where those libraries are. They are built once: in the student's
/// `folder`, or without one in the cache. A checkout's own `warplab` has them already.
pub fn host_compiler(folder: Option<&Path>) -> Result<Command> {
    static COMMAND: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();
    let (program, arguments) = match COMMAND.get() {
        Some(known) => known,
        None => {
            let rust = Rust::find().map_err(needs)?;
            let arguments = arguments(&libraries(&rust, folder)?)?;
            COMMAND.get_or_init(|| (rust.program("rustc"), arguments))
        }
    };
    let mut rustc = Command::new(program);
    rustc.args(arguments);
    Ok(rustc)
}

fn needs(missing: Missing) -> Error {
    Error::Toolchain(format!("cannot compile host code: {missing}"))
}

fn arguments(libraries: &BTreeMap<String, PathBuf>) -> Result<Vec<OsString>> {
    let joined = |start: &str, path: &Path| OsString::from_iter([start.as_ref(), path.as_os_str()]);
    let mut arguments = Vec::new();
    for name in CRATES {
        let path = (libraries.get(name))
            .ok_or_else(|| Error::Toolchain(format!("cargo built no library `{name}`")))?;
        arguments.push(joined(&format!("--extern={name}="), path));
        arguments.extend(path.parent().map(|folder| joined("-Ldependency=", folder)));
    }
    Ok(arguments)
}

/// Has Cargo build the libraries, and say where each is.
fn libraries(rust: &Rust, folder: Option<&Path>) -> Result<BTreeMap<String, PathBuf>> {
    let mut cargo = Command::new(rust.program("cargo"));
    cargo.args(["build", "--lib", "--message-format=json-render-diagnostics"]);
    if let Some(checkout) = checkout::of_this_program() {
        cargo.args(["--quiet", "--package=host", "--features=full"]);
        cargo.current_dir(checkout);
    } else {
        let project = project(folder)?;
        let target =
            std::path::absolute(project.join("target")).map_err(cannot("find", &project))?;
        let is_built = target.join("debug/libcli_trial.rlib").is_file();
        if !is_built {
            eprintln!("    Building the simulator for host code. This takes a few minutes, once.");
        }
        // The student's manifest has no say in how an answer is judged.
        cargo.current_dir(project.join(FOLDER));
        cargo.args([
            "--package=cli-trial",
            "--package=cuda-ext",
            "--package=cust-ext",
        ]);
        cargo.args(is_built.then_some("--quiet"));
        cargo.arg("--target-dir").arg(target);
        cargo
            .env("RUSTC", rust.program("rustc"))
            .env("CARGO_INCREMENTAL", "0");
    }
    let output = (cargo.stderr(Stdio::inherit()).output())
        .map_err(|error| Error::Toolchain(format!("cannot run cargo: {error}")))?;
    if !output.status.success() {
        let cause = "cargo could not build the libraries that host code needs";
        return Err(Error::Toolchain(cause.into()));
    }

    let library = |message| {
        let Message::CompilerArtifact(built) = message else {
            return None;
        };
        let file = (built.filenames.into_iter()).find(|file| file.extension() == Some("rlib"))?;
        Some((built.target.name, file.into()))
    };
    let messages = Message::parse_stream(&output.stdout[..]);
    Ok(messages.flatten().filter_map(library).collect())
}

/// The student's folder, unless there is none or it cannot hold our crates.
fn project(folder: Option<&Path>) -> Result<PathBuf> {
    // Cargo cannot build under a path that is not UTF-8, or that has a search path's separator in it.
    let suits_cargo = |folder: &Path| {
        let full = crate::files::resolve(folder).unwrap_or_default();
        full.to_str().is_some() && std::env::join_paths([full]).is_ok()
    };
    if let Some(folder) = folder.filter(|folder| suits_cargo(folder) && furnish(folder).is_ok()) {
        return Ok(folder.to_owned());
    }
    let cached = ptx_toolchain::cache::directory()
        .map_err(needs)?
        .join("host");
    furnish(&cached).map(|()| cached)
}
