//! Everything a kernel can call, compiled for the GPU once and kept in the cache.
//!
//! That is `core`, `alloc`, `cuda_std`, the extension crate, libdevice and, for the units that use
//! it, `nalgebra`. rustc reads them as crates, and the link step as one bitcode file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use ptx_stamp::Source;
use serde_json::Value;

use super::{LIBRARY_PATH, RUSTC_FLAGS, Recipe, TARGET, cuda_std, link};
use crate::toolchain::{Toolchain, run};
use crate::{Error, Result};

const ENTRY_PREFIX: &str = "library-";
const BITCODE: &str = "library.bc";

/// The parts of the builder that shape a cache entry. The cache outlives a build of the builder.
const METHOD: [&str; 4] = [
    include_str!("library.rs"),
    include_str!("cuda_std.rs"),
    include_str!("link/atomics.rs"),
    include_str!("link/substitutes.rs"),
];

/// A finished cache entry.
pub struct Library(PathBuf);

impl Library {
    /// The library for this toolkit, built if need be.
    pub fn get(recipe: &Recipe, with_nalgebra: bool) -> Result<Self> {
        let cache = &recipe.toolchain.cache;
        let feature = if with_nalgebra { "nalgebra" } else { "" };
        let key = recipe.toolkit.hash_with(&[&METHOD, RUSTC_FLAGS].concat());
        let name = format!("{ENTRY_PREFIX}{key}{feature}");
        // These take the cache's lock themselves, so they come first.
        let rust_src = recipe.toolchain.rust_src()?;
        let libdevice = recipe.toolchain.libdevice()?;
        let entry = cache.entry(&name, |entry| {
            let last = if with_nalgebra {
                "nalgebra"
            } else {
                "cuda-ext"
            };
            eprintln!("   Compiling core, cuda_std and {last} for the GPU; this is cached");
            cache.prune(ENTRY_PREFIX);
            let crates = compile_crates(recipe, &rust_src, feature)?;
            let mut parts = vec![libdevice];
            for file in crates {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                // Cargo replaces its outputs and never rewrites them, so a link stays as it is.
                fs::hard_link(&file, entry.join(&*name))
                    .or_else(|_| fs::copy(&file, entry.join(&*name)).map(drop))
                    .map_err(Error::at(&file))?;
                if let Some(stem) = name
                    .strip_prefix("lib")
                    .and_then(|name| name.strip_suffix(".rlib"))
                {
                    parts.push(file.with_file_name(format!("{stem}.bc")));
                }
            }
            let parts = parts
                .iter()
                .map(|part| fs::read(part).map_err(Error::at(part)));
            let merged = link::merge_library(recipe.llvm, &parts.collect::<Result<Vec<_>>>()?)
                .map_err(|cause| Error::Toolchain(format!("cannot link the library: {cause}")))?;
            fs::write(entry.join(BITCODE), merged).map_err(Error::at(entry))
        })?;
        Ok(Self(entry))
    }

    pub fn bitcode(&self) -> Result<Vec<u8>> {
        let file = self.0.join(BITCODE);
        fs::read(&file).map_err(Error::at(&file))
    }

    /// The arguments that offer these crates to the crate called `user`.
    pub fn rustc_arguments(&self, user: &str) -> Result<Vec<OsString>> {
        let mut arguments = vec![
            "-Zunstable-options".into(),
            "-L".into(),
            self.0.clone().into(),
        ];
        for file in fs::read_dir(&self.0).map_err(Error::at(&self.0))?.flatten() {
            let file_name = file.file_name().to_string_lossy().into_owned();
            let name = file_name
                .trim_start_matches("lib")
                .split('-')
                .next()
                .unwrap_or_default();
            let modifier = match name {
                _ if name == user => continue,
                "core" | "alloc" | "compiler_builtins" => "noprelude:",
                "cuda_std" | "cuda_ext" | "cuda_ext_macros" | "nalgebra" => "",
                _ => continue,
            };
            let mut argument = OsString::from(format!("--extern={modifier}{name}="));
            argument.push(file.path());
            arguments.push(argument);
        }
        Ok(arguments)
    }
}

/// Has cargo compile the device workspace, and returns the files that rustc needs to use it.
fn compile_crates(recipe: &Recipe, rust_src: &Path, feature: &str) -> Result<Vec<PathBuf>> {
    let toolchain = &recipe.toolchain;
    let workspace = toolchain.cache.path("workspace");
    let original = download_cuda_std(toolchain, &workspace.join("original"))?;
    lay_out(recipe, &original, &workspace).map_err(Error::at(&workspace))?;

    let registry = original.parent().unwrap_or(&original);
    let remaps = [
        rust_src,
        registry,
        Path::new("crates"),
        &workspace.join("crates"),
    ]
    .map(|directory| format!("--remap-path-prefix={}={LIBRARY_PATH}", directory.display()));
    let flags = [
        &RUSTC_FLAGS.join("\x1f"),
        &remaps.join("\x1f"),
        "--emit=llvm-bc",
    ];
    // Downloading `nalgebra` even when it is not wanted lets every later build work offline.
    run(cargo(toolchain, "fetch", &workspace).args(["--target", TARGET])).map_err(cargo_failed)?;
    let messages = run(cargo(toolchain, "build", &workspace)
        .args([
            "--release",
            "--target",
            TARGET,
            "-Zbuild-std=core,alloc",
            "--features",
            feature,
        ])
        .arg("--message-format=json-render-diagnostics")
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_src))
    .map_err(cargo_failed)?;

    let for_gpu = workspace.join("target").join(TARGET).join("release/deps");
    let is_needed = |file: &PathBuf| match file.extension().and_then(|extension| extension.to_str())
    {
        Some("rlib") => file.starts_with(&for_gpu),
        extension => extension == Some("so"),
    };
    let messages = messages
        .lines()
        .filter_map(|line| line.parse::<Value>().ok());
    let files = messages
        .filter_map(|message| message["filenames"].as_array().cloned())
        .flatten();
    let mut files: Vec<_> = files
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .filter(is_needed)
        .collect();
    files.sort();
    Ok(files)
}

/// Returns the directory of the published `cuda_std`.
fn download_cuda_std(toolchain: &Toolchain, package: &Path) -> Result<PathBuf> {
    let files = [
        source("Cargo.toml", cuda_std::ORIGINAL_MANIFEST),
        source("src/lib.rs", ""),
    ];
    write_sources(package, &files).map_err(Error::at(package))?;
    let metadata = run(cargo(toolchain, "metadata", package).arg("--format-version=1"));
    let metadata = metadata
        .map_err(cargo_failed)?
        .parse::<Value>()
        .unwrap_or_default();
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    packages
        .find(|package| package["name"] == "cuda_std")
        .and_then(|package| {
            Some(
                Path::new(package["manifest_path"].as_str()?)
                    .parent()?
                    .to_owned(),
            )
        })
        .ok_or_else(|| cargo_failed("cargo did not find cuda_std".into()))
}

fn lay_out(recipe: &Recipe, original: &Path, workspace: &Path) -> io::Result<()> {
    let mut files = vec![source("src/lib.rs", "#![no_std]")];
    for Source { path, text } in &recipe.toolkit.sources {
        match path.as_str() {
            "ptx-builder/device/manifest.toml" => files.push(source("Cargo.toml", text)),
            "ptx-builder/device/versions.lock" => files.push(source("Cargo.lock", text)),
            _ if path.starts_with("cuda-ext") => {
                files.push(source(&format!("crates/{path}"), text))
            }
            _ => {}
        }
    }
    write_sources(workspace, &files)?;
    write_sources(
        &workspace.join("crates/cuda_std"),
        &cuda_std::adapted(original)?,
    )
}

/// Writes the files that differ, so that cargo rebuilds only what changed.
pub fn write_sources(directory: &Path, sources: &[Source]) -> io::Result<()> {
    for source in sources {
        let path = directory.join(&source.path);
        if fs::read_to_string(&path).ok().as_ref() != Some(&source.text) {
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(path, &source.text)?;
        }
    }
    Ok(())
}

/// A cargo command that keeps the user's registry settings, and none meant for host builds.
fn cargo(toolchain: &Toolchain, subcommand: &str, package: &Path) -> Command {
    let mut cargo = Command::new(toolchain.program("cargo"));
    for (name, _) in env::vars_os() {
        let prefixes = [
            "CARGO_BUILD_",
            "CARGO_PROFILE_",
            "CARGO_INCREMENTAL",
            "RUSTC_",
        ];
        if prefixes
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    cargo
        .args([subcommand, "--quiet"])
        .current_dir(package)
        .env("CARGO_TARGET_DIR", package.join("target"))
        .env("CARGO_BUILD_BUILD_DIR", package.join("target"))
        .env("RUSTC", toolchain.program("rustc"))
        .env("RUSTC_BOOTSTRAP", "1");
    cargo
}

fn cargo_failed(cause: String) -> Error {
    Error::Toolchain(format!(
        "cannot build the library that kernels use: {cause}"
    ))
}

fn source(path: &str, text: &str) -> Source {
    Source {
        path: path.to_owned(),
        text: text.to_owned(),
    }
}
