//! Finds what the recipe needs, and fetches the two parts that Rust does not always come with.

mod fetch;
mod libdevice;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::cache::Cache;
use crate::{Error, Result};

/// The recipe relies on unstable flags and on the internals of `core`, so it fits one release.
const RUST_VERSION: &str = "1.95.0";
const RUST_SRC: &str = "lib/rustlib/src/rust/library";

/// The installed Rust release, and the cache.
pub struct Toolchain {
    sysroot: PathBuf,
    pub cache: Cache,
}

impl Toolchain {
    /// Locates the right Rust release: the active one, or else the one that built this crate.
    pub fn find() -> Result<Self> {
        if !cfg!(target_os = "linux") {
            let message = "compiling kernels needs Linux or WSL2; running the lessons does not";
            return Err(Error::Toolchain(message.into()));
        }
        let built_with = option_env!("WARPLAB_BUILT_WITH_SYSROOT");
        let sysroot = sysroot_of(Path::new("rustc")).or_else(|cause| {
            // Only another release is passed over. With none at all, `doctor` reports a gap too.
            let has_rust = Command::new("rustc").current_dir("/").output().is_ok();
            let rustc = built_with
                .filter(|_| has_rust)
                .map(|sysroot| Path::new(sysroot).join("bin/rustc"));
            rustc.and_then(|rustc| sysroot_of(&rustc).ok()).ok_or(cause)
        });
        let sysroot = sysroot.map_err(|cause| {
            Error::Toolchain(format!(
                "compiling kernels needs Rust {RUST_VERSION} ({cause})\n\
                 Install it with: rustup toolchain install {RUST_VERSION} --component rust-src\n\
                 Select it with: export RUSTUP_TOOLCHAIN={RUST_VERSION}"
            ))
        })?;
        Ok(Self {
            sysroot,
            cache: Cache::open()?,
        })
    }

    /// The path of one of the release's programs.
    pub fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name)
    }

    /// The LLVM library that rustc itself uses.
    pub fn llvm(&self) -> Result<PathBuf> {
        let lib = self.sysroot.join("lib");
        let mut files = fs::read_dir(&lib).map_err(Error::at(&lib))?.flatten();
        let llvm = files.find(|file| {
            file.file_name()
                .to_string_lossy()
                .starts_with("libLLVM.so.")
        });
        llvm.map(|file| file.path()).ok_or_else(|| {
            Error::Toolchain(format!(
                "this Rust has no libLLVM in {}\n\
                 Install the official build with: rustup toolchain install {RUST_VERSION}",
                lib.display()
            ))
        })
    }

    /// The standard library's source: the release's own, or else conda-forge's copy.
    pub fn rust_src(&self) -> Result<PathBuf> {
        if self.sysroot.join(RUST_SRC).exists() {
            return Ok(self.sysroot.join(RUST_SRC));
        }
        let entry = self
            .cache
            .entry(&format!("rust-src-{RUST_VERSION}"), |entry| {
                eprintln!("    Fetching rust-src {RUST_VERSION} from conda-forge");
                let package = format!("rust-src={RUST_VERSION}");
                fetch::with_micromamba(&package, &entry.join("env")).map_err(|cause| {
                    Error::Toolchain(format!(
                        "compiling kernels needs the standard library's source, and fetching it \
                     failed: {cause}\n\
                     Install it with: rustup component add rust-src --toolchain {RUST_VERSION}"
                    ))
                })
            })?;
        Ok(entry.join("env").join(RUST_SRC))
    }

    /// NVIDIA's math library, fetched if need be. Not for use while filling a cache entry.
    pub fn libdevice(&self) -> Result<PathBuf> {
        libdevice::find(&self.cache)
    }
}

/// The sysroot of `rustc`, if it is the right release.
fn sysroot_of(rustc: &Path) -> std::result::Result<PathBuf, String> {
    // In a project's folder, rustup would download whichever release that project pins.
    let ask = |question| run(Command::new(rustc).arg(question).current_dir("/"));
    let version = ask("--version")?;
    if version.split(' ').nth(1) != Some(RUST_VERSION) {
        return Err(format!("found {}", version.trim()));
    }
    Ok(ask("--print=sysroot")?.trim().into())
}

/// Runs a command quietly. Returns what it printed, or why it failed.
pub fn run(command: &mut Command) -> std::result::Result<String, String> {
    let program = Path::new(command.get_program())
        .file_name()
        .unwrap_or_default();
    let program = program.to_string_lossy().into_owned();
    match command.stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(format!(
            "{program} said: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )),
        Err(error) => Err(why_not_started(&program, &error)),
    }
}

fn why_not_started(program: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("{program} is not installed"),
        _ => format!("cannot run {program}: {error}"),
    }
}
