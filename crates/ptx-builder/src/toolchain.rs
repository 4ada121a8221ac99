//! Finds what the recipe needs, and fetches the two parts that Rust does not always come with.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::cache::Cache;
use crate::{Error, Result};

/// The recipe relies on unstable flags and on the internals of `core`, so it fits one release.
const RUST_VERSION: &str = "1.95.0";
const NVVM_WHEEL: &str = "nvidia-nvvm==13.0.88";
const RUST_SRC: &str = "lib/rustlib/src/rust/library";
const LIBDEVICE: &str = "libdevice.10.bc";

/// The installed Rust release, and the cache.
pub struct Toolchain {
    sysroot: PathBuf,
    pub cache: Cache,
}

impl Toolchain {
    /// Locates the active Rust release and checks that it is the right one.
    pub fn find() -> Result<Self> {
        if !cfg!(target_os = "linux") {
            let message = "compiling kernels needs Linux or WSL2; running the lessons does not";
            return Err(Error::Toolchain(message.into()));
        }
        let wrong = |found: &str| {
            Error::Toolchain(format!(
                "compiling kernels needs Rust {RUST_VERSION} ({found})\n\
                 Install it with: rustup toolchain install {RUST_VERSION} --component rust-src"
            ))
        };
        let ask = |question: &str| {
            // Asked from the checkout, rustup answers with the release that the project pins.
            let mut rustc = Command::new("rustc");
            run(rustc.arg(question).current_dir(env!("CARGO_MANIFEST_DIR")))
                .map_err(|cause| wrong(&cause))
        };
        let version = ask("--version")?;
        if version.split(' ').nth(1) != Some(RUST_VERSION) {
            return Err(wrong(&format!("found {}", version.trim())));
        }
        Ok(Self {
            sysroot: ask("--print=sysroot")?.trim().into(),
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
                let mut micromamba = Command::new("micromamba");
                micromamba
                    .args([
                        "create",
                        "--yes",
                        "--quiet",
                        "--no-deps",
                        "--channel",
                        "conda-forge",
                    ])
                    .arg(format!("rust-src={RUST_VERSION}"))
                    .arg("--prefix")
                    .arg(entry.join("env"));
                run(&mut micromamba).map(drop).map_err(|cause| {
                    Error::Toolchain(format!(
                        "compiling kernels needs the standard library's source, and fetching it \
                     failed: {cause}\n\
                     Install it with: rustup component add rust-src --toolchain {RUST_VERSION}"
                    ))
                })
            })?;
        Ok(entry.join("env").join(RUST_SRC))
    }

    /// NVIDIA's math library: an installed CUDA toolkit's, or else the one in NVIDIA's wheel.
    pub fn libdevice(&self) -> Result<PathBuf> {
        let toolkits = ["CUDA_PATH", "CUDA_HOME"]
            .into_iter()
            .filter_map(env::var_os);
        let installed = toolkits
            .chain(["/usr/local/cuda".into(), "/opt/cuda".into()])
            .map(|toolkit| Path::new(&toolkit).join("nvvm/libdevice").join(LIBDEVICE))
            .find(|file| file.exists());
        match installed {
            Some(file) => Ok(file),
            None => Ok(self
                .cache
                .entry("libdevice", fetch_libdevice)?
                .join(LIBDEVICE)),
        }
    }
}

fn fetch_libdevice(entry: &Path) -> Result<()> {
    eprintln!("    Fetching libdevice from NVIDIA's wheel {NVVM_WHEEL}");
    let wheel = entry.join("wheel");
    let mut pip = Command::new("python3");
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        NVVM_WHEEL,
    ]);
    run(pip.arg("--target").arg(&wheel)).map_err(|cause| {
        Error::Toolchain(format!(
            "compiling kernels needs NVIDIA's libdevice, and fetching it failed: {cause}\n\
             Install pip (Debian and Ubuntu: sudo apt install python3-pip) and try again online, \
             or set CUDA_PATH to a CUDA toolkit"
        ))
    })?;
    let file = wheel.join("nvidia/cu13/nvvm/libdevice").join(LIBDEVICE);
    fs::rename(&file, entry.join(LIBDEVICE)).map_err(Error::at(&file))?;
    fs::remove_dir_all(&wheel).map_err(Error::at(&wheel))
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
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            Err(format!("{program} is not installed"))
        }
        Err(error) => Err(format!("cannot run {program}: {error}")),
    }
}
