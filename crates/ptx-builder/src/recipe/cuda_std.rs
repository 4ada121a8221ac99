//! Adapts a copy of the published `cuda_std` to stock rustc. Only its crate root changes.

use std::io;
use std::path::Path;

use ptx_stamp::Source;

/// A manifest whose only purpose is to have cargo download the original.
pub const ORIGINAL_MANIFEST: &str = r#"
[package]
name = "original"
edition = "2024"

[dependencies]
cuda_std = "=0.2.2"

[workspace]
"#;

/// Replaces the original's attributes, which ask for features of a nightly from 2021.
const HEADER: &str = "\
#![no_std]
#![feature(alloc_error_handler, asm_experimental_arch, link_llvm_intrinsics)]
#![allow(warnings)]
#[macro_use(nvvm_internal)]
extern crate cuda_ext_macros;
macro_rules! asm {
    ($($tokens:tt)*) => { core::arch::asm!($($tokens)*) };
}
";

const MACROS_DEPENDENCY: &str = r#"
[dependencies.cuda-ext-macros]
path = "../cuda-ext-macros"
"#;

/// The files of the crate in `original`, adapted.
pub fn adapted(original: &Path) -> io::Result<Vec<Source>> {
    let mut manifest = Source::read(original, "Cargo.toml")?;
    manifest.text = manifest.text.replace("readme = ", "# readme = ") + MACROS_DEPENDENCY;
    let mut sources = Source::read_tree(original, "src")?;
    for root in sources
        .iter_mut()
        .filter(|source| source.path == "src/lib.rs")
    {
        let unexpected = || io::Error::other("this is not the published cuda_std 0.2.2");
        let start = root
            .text
            .find("extern crate alloc;")
            .ok_or_else(unexpected)?;
        // Its panic handler traps in silence. The extension crate has one that says where.
        root.text =
            HEADER.to_owned() + &root.text[start..].replace("#[panic_handler]", "#[cfg(any())]");
    }
    sources.push(manifest);
    Ok(sources)
}
