//! Embeds the kernel library's source, so that the builder needs no checkout when it runs.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ptx_stamp::Source;

/// From the `crates` folder.
const PARTS: [&str; 4] = [
    "cuda-ext/Cargo.toml",
    "cuda-ext/src",
    "cuda-ext-macros/Cargo.toml",
    "cuda-ext-macros/src",
];

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for part in PARTS {
        println!("cargo::rerun-if-changed=../{part}");
        let sources = Source::read_tree(Path::new(".."), part)?.into_iter();
        files.extend(sources.map(|source| (format!("crates/{}", source.path), source.text)));
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("kernel_library.rs"), format!("&{files:?}"))?;
    Ok(())
}
