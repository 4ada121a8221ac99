//! What the recipe needs. Fetches the two parts that Rust does not always come with.

mod libdevice;

use std::path::PathBuf;

use ptx_toolchain::fetch;
use ptx_toolchain::{Missing, RUST_VERSION, Rust};

use crate::cache::Cache;
use crate::{Error, Result};

/// The installed Rust release, and the cache.
pub struct Toolchain {
    rust: Rust,
    pub cache: Cache,
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        Rust::require_supported_system().map_err(needs("another system"))?;
        Ok(Self {
            rust: Rust::find().map_err(needs(&format!("Rust {RUST_VERSION}")))?,
            cache: Cache::open()?,
        })
    }

    /// The path of one of the release's programs.
    pub fn program(&self, name: &str) -> PathBuf {
        self.rust.program(name)
    }

    /// The LLVM library that rustc itself uses.
    pub fn llvm(&self) -> Result<PathBuf> {
        self.rust.llvm().map_err(needs("rustc's LLVM"))
    }

    /// The standard library's source: the release's own, or else conda-forge's copy.
    pub fn rust_src(&self) -> Result<PathBuf> {
        if let Some(source) = self.rust.own_source() {
            return Ok(source);
        }
        let entry = self.cache.entry(&Rust::source_entry(), |entry| {
            eprintln!("    Fetching rust-src {RUST_VERSION} from conda-forge");
            let package = format!("rust-src={RUST_VERSION}");
            let failed = |cause| Missing {
                found: format!("fetching it failed: {cause}"),
                fix: Rust::source_fix(),
            };
            (fetch::with_micromamba(&package, &entry.join("env")).map_err(failed))
                .map_err(needs("the standard library's source"))
        })?;
        Ok(Rust::source_under(&entry.join("env")))
    }

    /// NVIDIA's math library, fetched if need be. Not for use while filling a cache entry.
    pub fn libdevice(&self) -> Result<PathBuf> {
        libdevice::find(&self.cache)
    }
}

fn needs(part: &str) -> impl FnOnce(Missing) -> Error {
    move |missing| Error::Toolchain(format!("compiling kernels needs {part}: {missing}"))
}
