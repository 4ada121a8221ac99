//! Adapts a copy of the published `cuda_std` to stock rustc. Its crate root changes, and what
//! would go wrong in silence is made to fail the build.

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

/// In which file to replace what, and by what. [`super::defects`] looks for the `refused` marks.
const EDITS: [(&str, &str, &str); 7] = [
    // From 700 up, its atomics use instructions that it misspells. LLVM does not fold a comparison
    // of strings for the GPU, so that branch would stay in the PTX.
    (
        "src/cfg.rs",
        r#"match env!("CUDA_ARCH") {"#,
        r#"return ComputeCapability::Compute62; match "" {"#,
    ),
    (
        "src/float.rs",
        "fn log2(self) -> f32 {",
        r#"fn log2(self) -> f32 { unsafe { asm!("refused.log2;") };"#,
    ),
    (
        "src/float.rs",
        "fn log2(self) -> f64 {",
        r#"fn log2(self) -> f64 { unsafe { asm!("refused.log2;") };"#,
    ),
    (
        "src/thread.rs",
        "unsafe { __nvvm_grid_fence() }",
        r#"unsafe { asm!("refused.grid_fence;") }"#,
    ),
    // It makes the text `vprintf`'s format, in which a `%` reads an argument that is not there.
    (
        "src/io.rs",
        "vprintf(cstring.as_ptr(), ::core::ptr::null_mut())",
        r#"vprintf("%s\0".as_ptr(), [cstring.as_ptr()].as_ptr().cast())"#,
    ),
    (
        "src/io.rs",
        "let _a = $a;",
        r#"::core::compile_error!("`cuda_std`'s assertions print past the end of their text; \
            write `use cuda_ext::{assert_eq, assert_ne};`");
        let _a = $a;"#,
    ),
    // Its panic handler traps in silence. The extension crate has one that says where.
    ("src/lib.rs", "#[panic_handler]", "#[cfg(any())]"),
];

/// The files of the crate in `original`, adapted.
pub fn adapted(original: &Path) -> io::Result<Vec<Source>> {
    let mut manifest = Source::read(original, "Cargo.toml")?;
    manifest.text = manifest.text.replace("readme = ", "# readme = ") + MACROS_DEPENDENCY;
    let mut sources = Source::read_tree(original, "src")?;
    let unexpected = || io::Error::other("this is not the published cuda_std 0.2.2");
    for Source { path, text } in &mut sources {
        if path == "src/lib.rs" {
            let start = text.find("extern crate alloc;").ok_or_else(unexpected)?;
            text.replace_range(..start, HEADER);
        }
        for (_, old, new) in EDITS.iter().filter(|(file, ..)| file == path) {
            if !text.contains(old) {
                return Err(unexpected());
            }
            *text = text.replace(old, new);
        }
    }
    sources.push(manifest);
    Ok(sources)
}
