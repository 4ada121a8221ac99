//! The release of Rust that compiles kernels, with its LLVM and its library's source.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::missing::Missing;
use crate::programs::{MICROMAMBA, on_path, run, variable};

/// The builder relies on unstable flags and on the internals of `core`, so it fits one release.
pub const RUST_VERSION: &str = "1.95.0";

/// An installation of [`RUST_VERSION`].
pub struct Rust {
    /// As `rustc --version` gives it.
    pub version: String,
    sysroot: PathBuf,
}

impl Rust {
    pub fn require_supported_system() -> Result<(), Missing> {
        match cfg!(target_os = "linux") {
            true => Ok(()),
            false => Err(Missing::new(
                env::consts::OS,
                "compile kernels under Linux or WSL2",
            )),
        }
    }

    /// The active Rust if it is the right release, or else rustup's, or the one that built this crate.
    pub fn find() -> Result<Self, Missing> {
        let install = format!("rustup toolchain install {RUST_VERSION} --component rust-src");
        let get_rustup = format!("install rustup, then run: {install}");
        let active = on_path("rustc")
            .ok_or_else(|| Missing::new("rustc is not on the PATH", &get_rustup))?;
        let has_rustup = active.with_file_name("rustup").exists();
        Self::of(&active).or_else(|found| {
            let home = variable("RUSTUP_HOME").or_else(|| Some(env::home_dir()?.join(".rustup")));
            let of_rustup =
                home.and_then(|home| entry(&home.join("toolchains"), &format!("{RUST_VERSION}-")));
            // Only another release is passed over, and not a `rustc` that does not start.
            let starts = Self::command(&active).output().is_ok();
            let built_with = option_env!("CARGO").filter(|_| starts);
            (of_rustup
                .map(|sysroot| sysroot.join("bin/rustc"))
                .into_iter())
            .chain(built_with.map(|cargo| Path::new(cargo).with_file_name("rustc")))
            .find_map(|rustc| Self::of(&rustc).ok())
            .ok_or_else(|| Missing::new(found, if has_rustup { install } else { get_rustup }))
        })
    }

    fn of(rustc: &Path) -> Result<Self, String> {
        let ask =
            |question| run(Self::command(rustc).arg(question)).map(|text| text.trim().to_owned());
        let version = ask("--version")?;
        if version.split(' ').nth(1) != Some(RUST_VERSION) {
            return Err(format!("found {version}, and not {RUST_VERSION}"));
        }
        Ok(Self {
            version,
            sysroot: ask("--print=sysroot")?.into(),
        })
    }

    /// Keeps rustup from downloading whichever release a project or the environment names.
    fn command(rustc: &Path) -> Command {
        let mut command = Command::new(rustc);
        command.current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
        command
    }

    /// The path of one of the release's programs.
    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name)
    }

    /// The LLVM library that rustc itself uses.
    pub fn llvm(&self) -> Result<PathBuf, Missing> {
        let lib = self.sysroot.join("lib");
        entry(&lib, "libLLVM.so.").ok_or_else(|| {
            Missing::new(
                format!("no libLLVM in {}", lib.display()),
                format!("use Rust's official build: rustup toolchain install {RUST_VERSION}"),
            )
        })
    }

    /// The standard library's source, if it came with the release.
    pub fn own_source(&self) -> Option<PathBuf> {
        Some(Self::source_under(&self.sysroot)).filter(|source| source.exists())
    }

    /// Where a sysroot or a conda environment has the standard library's source.
    pub fn source_under(prefix: &Path) -> PathBuf {
        prefix.join("lib/rustlib/src/rust/library")
    }

    /// The cache's entry for conda-forge's copy of the source.
    pub fn source_entry() -> String {
        format!("rust-src-{RUST_VERSION}")
    }

    pub fn source_fix() -> String {
        format!("rustup component add rust-src --toolchain {RUST_VERSION}")
    }

    pub fn can_fetch_source() -> Result<(), Missing> {
        let found = "not installed, and there is no micromamba to fetch it";
        (on_path(MICROMAMBA).map(drop)).ok_or_else(|| Missing::new(found, Self::source_fix()))
    }
}

/// Something in `folder` whose name begins with `prefix`.
fn entry(folder: &Path, prefix: &str) -> Option<PathBuf> {
    (fs::read_dir(folder).ok()?.flatten())
        .find(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
}
