//! Compiles a host-side answer into a program that judges it.
//!
//! It calls rustc on the libraries that this program was itself built from. That takes a second or
//! two, and leaves nothing of the student's in the workspace, where it could break other builds.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Message;

use crate::missing::Missing;
use crate::{Course, Exercise};

/// What an answer and its judge can `use`.
const CRATES: [&str; 5] = ["cli_tutor", "cuda_ext", "cust", "exercises", "launch"];

/// Writes `program`, or gives what the compiler said against the answer.
pub fn host_answer(
    course: &Course,
    exercise: &Exercise,
    answer: &Path,
    program: &Path,
) -> Result<Result<(), String>> {
    eprintln!("   Compiling {}", answer.display());
    let root = program.with_extension("rs");
    let judge = exercise.module;
    let text = format!(
        "#[path = {answer:?}]\nmod answer;\n\
         fn main() -> std::process::ExitCode {{\n\
         // `run` must keep its name, its parameters and its result.\n\
         cli_tutor::preside(|trial| {judge}::judge(trial, answer::run))\n}}\n"
    );
    fs::write(&root, text)?;

    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    // On standard input, the root's paths are relative to the working directory, as the user's are.
    rustc.arg("-").stdin(fs::File::open(&root)?);
    rustc.args(["--edition=2024", "--crate-name=answer", "-Cstrip=symbols"]);
    if console::colors_enabled_stderr() {
        rustc.arg("--color=always");
    }
    rustc
        .args(library_arguments(course)?)
        .arg("-o")
        .arg(program);
    let output = rustc
        .output()
        .map_err(|error| Missing(format!("cannot run rustc: {error}")))?;
    let diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Ok(Err(diagnostics));
    }
    eprint!("{diagnostics}");
    Ok(Ok(()))
}

fn library_arguments(course: &Course) -> Result<&'static [OsString]> {
    static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();
    if let Some(arguments) = ARGUMENTS.get() {
        return Ok(arguments);
    }
    let libraries = libraries(course)?;
    let joined = |start: &str, path: &Path| OsString::from_iter([start.as_ref(), path.as_os_str()]);
    let mut arguments = Vec::new();
    for name in CRATES {
        let path = libraries.get(name);
        let path = path.with_context(|| format!("cargo built no library `{name}`"))?;
        arguments.push(joined(&format!("--extern={name}="), path));
        arguments.extend(path.parent().map(|folder| joined("-Ldependency=", folder)));
    }
    Ok(ARGUMENTS.get_or_init(|| arguments))
}

/// Asks cargo where each library is.
fn libraries(course: &Course) -> Result<BTreeMap<String, PathBuf>> {
    let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["build", "--quiet", "--lib"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(course.directory)
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Missing(format!("cannot run cargo: {error}")))?;
    ensure!(
        output.status.success(),
        "cargo could not build the exercises"
    );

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
