//! `cargo xtask new`: copies `xtask/template` out of the checkout, as a project of the user's own.
//!
//! The template is a member of this workspace, so it is formatted, linted and locked with the rest.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::manifest;
use crate::places::repository;

const TEMPLATE_NAME: &str = "project-template";
const MANIFEST: &str = include_str!("../template/Cargo.toml");
/// The rest of the manifest, which a member of a workspace may not have.
const WORKSPACE: &str = include_str!("../template/workspace.toml");
const KERNELS_MANIFEST: &str = include_str!("../template/kernels/Cargo.toml");
const README: &str = include_str!("../template/README.md");
/// Cargo keeps the versions that the project needs from this, and drops the others.
const LOCK: &str = include_str!("../../Cargo.lock");
const UNCHANGED: [(&str, &str); 6] = [
    (".gitignore", "/target/\n"),
    ("Cargo.lock", LOCK),
    ("build.rs", include_str!("../template/build.rs")),
    (
        "rust-toolchain.toml",
        include_str!("../../rust-toolchain.toml"),
    ),
    (
        "kernels/src/lib.rs",
        include_str!("../template/kernels/src/lib.rs"),
    ),
    ("src/main.rs", include_str!("../template/src/main.rs")),
];
/// Cargo has folders of these names where it would put the program.
const RESERVED_NAMES: [&str; 4] = ["build", "deps", "examples", "incremental"];
const LONGEST_NAME: usize = 64;

#[derive(clap::Args)]
#[command(after_help = "Example:
  cargo xtask new ../my-kernels")]
pub struct Options {
    /// A new or empty folder, outside the checkout
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

/// Why the folder that was named cannot hold a project.
#[derive(Debug, thiserror::Error)]
#[error("cannot make a project in {}: {cause}", directory.display())]
pub struct Refusal {
    directory: PathBuf,
    cause: io::Error,
}

pub fn run(Options { directory }: Options) -> Result<()> {
    // SAFETY: ignoring a signal runs no handler. Ctrl-C would leave half a project, and the whole
    // takes only a moment.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_IGN);
    }
    let checkout = repository().canonicalize();
    let checkout = checkout.context("cannot find the checkout")?;
    let place = create(&directory, &checkout).map_err(|cause| Refusal { directory, cause })?;
    if let Some(manifest) = enclosing_workspace(&place) {
        eprintln!(
            "note: the project is a workspace of its own. If the `members` of {} take it in, \
             add it to `exclude` there.",
            manifest.display()
        );
    }
    println!(
        "Made a project, whose kernel is kernels/src/lib.rs. To run it:\n\n  cd {}\n  cargo run",
        for_shell(&place.to_string_lossy())
    );
    Ok(())
}

/// Makes the whole project or none of it, and returns its full path.
fn create(directory: &Path, checkout: &Path) -> io::Result<PathBuf> {
    let place = resolve(directory)?;
    let name = package_name(place.file_name().unwrap_or_default());
    if place.starts_with(checkout) {
        let beside = checkout.with_file_name(&name);
        return Err(io::Error::other(format!(
            "that is inside Warplab's checkout. Try: cargo xtask new {}",
            for_shell(&beside.to_string_lossy())
        )));
    }
    require_usable(&place)?;

    let manifest = manifest::moved(
        &format!("{MANIFEST}\n{WORKSPACE}"),
        &checkout.join("xtask/template"),
        Some(&name),
    );
    let kernels_manifest = manifest::moved(
        KERNELS_MANIFEST,
        &checkout.join("xtask/template/kernels"),
        None,
    );
    let readme = README.replace(TEMPLATE_NAME, &name);
    let files = [
        ("Cargo.toml", &*manifest),
        ("kernels/Cargo.toml", &*kernels_manifest),
        ("README.md", &*readme),
    ];

    let mut made = Vec::new();
    let mut files = files.into_iter().chain(UNCHANGED);
    let written = files.try_for_each(|(path, text)| write(&place.join(path), text, &mut made));
    if written.is_err() {
        for path in made.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
    written.map(|()| place)
}

/// Like `canonicalize`, for a path that need not exist yet.
fn resolve(directory: &Path) -> io::Result<PathBuf> {
    let mut place = PathBuf::new();
    for component in path::absolute(directory)?.components() {
        if component == Component::ParentDir {
            place.pop();
        } else {
            place.push(component);
            place = place.canonicalize().unwrap_or(place);
        }
    }
    Ok(place)
}

fn require_usable(place: &Path) -> io::Result<()> {
    let refuse = |cause| Err(io::Error::other(cause));
    let Some(text) = place.to_str() else {
        return refuse("cargo needs a path that is UTF-8 text");
    };
    // Cargo puts the project's `target` folder in a search path, whose separator this is.
    if cfg!(unix) && text.contains(':') {
        return refuse("cargo cannot build under a path with a colon in it");
    }
    if place.is_file() {
        return refuse("it is a file");
    }
    match fs::read_dir(place).map(|mut entries| entries.next()) {
        Ok(Some(_)) => refuse("it is not empty"),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// Writes a new file, and adds it and any folders that it needed to `made`.
fn write(file: &Path, text: &str, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let folders = file.ancestors().skip(1);
    let missing: Vec<_> = folders.take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        made.push(folder.to_owned());
    }
    let mut handle = File::create_new(file)?;
    made.push(file.to_owned());
    handle.write_all(text.as_bytes())
}

/// The nearest thing to the folder's name that cargo accepts, and that no dependency has.
fn package_name(folder: &OsStr) -> String {
    let folder = folder.to_string_lossy().to_ascii_lowercase();
    let words: Vec<_> = folder
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let mut name = words.join("-");
    name.truncate(LONGEST_NAME);
    let is_taken = RESERVED_NAMES.contains(&&*name) || LOCK.contains(&format!("name = \"{name}\""));
    match name.chars().next() {
        None => "my-project".to_owned(),
        Some(first) if is_taken || !first.is_ascii_alphabetic() => format!("my-{name}"),
        Some(_) => name,
    }
}

fn enclosing_workspace(place: &Path) -> Option<PathBuf> {
    let folders = place.ancestors().skip(1);
    folders
        .map(|folder| folder.join("Cargo.toml"))
        .filter(|manifest| manifest.is_file())
        .find(|manifest| {
            fs::read_to_string(manifest).is_ok_and(|text| manifest::is_workspace(&text))
        })
}

/// The text as one word that can be pasted into a shell.
fn for_shell(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/._-".contains(letter);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::{WORKSPACE, package_name};

    #[test]
    fn any_folder_gives_a_package_name() {
        for (folder, name) in [
            ("my_kernels", "my_kernels"),
            ("Week 3 (GPU)", "week-3-gpu"),
            ("2d.blur", "my-2d-blur"),
            ("核", "my-project"),
            ("build", "my-build"),
            ("simulator", "my-simulator"),
        ] {
            assert_eq!(package_name(folder.as_ref()), name);
        }
    }

    #[test]
    fn the_simulator_is_optimised_as_it_is_for_the_lessons() {
        let profiles = &WORKSPACE[WORKSPACE.find("[profile.dev]").unwrap()..];
        for profile in profiles.split("\n\n") {
            assert!(
                include_str!("../../Cargo.toml").contains(profile),
                "{profile}"
            );
        }
    }
}
