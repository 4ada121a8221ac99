//! Adapts a copy of the published `cuda_std` to stock rustc. Its crate root changes, and each
//! function that does not do what its documentation says is repaired.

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

const CFG: &str = include_str!("../../device/cuda_std/cfg.rs");
const IO: &str = include_str!("../../device/cuda_std/io.rs");
const INTRINSICS: &str = include_str!("../../device/cuda_std/intrinsics.rs");

/// All that shapes the adapted crate, for the key of a cache.
pub const TEXT: &[&str] = &[include_str!("cuda_std.rs"), CFG, IO, INTRINSICS];

/// Which file gets a new ending, from which words on.
const ENDINGS: &[(&str, &str, &str)] = &[
    ("src/cfg.rs", "impl ComputeCapability {", CFG),
    ("src/io.rs", "/// Alternative to [`print!`]", IO),
    // Three quarters of its functions misspell their instruction.
    ("src/atomic/intrinsics.rs", "//! Raw", INTRINSICS),
];

/// In which file to replace what, and by what.
const EDITS: &[(&str, &str, &str)] = &[
    // Instructions that lack their semicolon, and some more than that.
    ("src/warp.rs", "%laneid\"", "%laneid;\""),
    ("src/warp.rs", ") out\n", ") out, options(pure, nomem)\n"),
    ("src/mem.rs", "_smem_size\"", "_smem_size;\""),
    ("src/misc.rs", "%clock64\"", "%clock64;\""),
    ("src/misc.rs", "\"brkpt\"", "\"brkpt;\""),
    ("src/thread.rs", "\"nanosleep {}\"", "\"nanosleep.u32 {};\""),
    ("src/ptr.rs", ".u64 {}, {}\"", ".u64 {}, {};\""),
    // `pmevent` takes only a constant.
    (
        "src/misc.rs",
        "asm!(\n            \"pmevent {}\",\n            in(reg32) counter\n        )",
        r#"macro_rules! trigger {
            ($($number:literal)*) => {
                $(if counter == $number { asm!("pmevent {};", const $number) })*
            };
        }
        trigger!(0 1 2 3 4 5 6 7);"#,
    ),
    // A predicate lasts for one `asm!`, and needs braces around it to be declared twice.
    ("src/ptr.rs", r#"asm!(".reg .pred p;");"#, ""),
    ("src/ptr.rs", r#"asm!("selp"#, r#"// asm!("selp"#),
    ("src/ptr.rs", "\"isspacep", "\"{{ .reg .pred p; isspacep"),
    (
        "src/ptr.rs",
        r#" p, {}", in(reg64) ptr"#,
        r#" p, {}; selp.u32 {}, 1, 0, p; }}", in(reg64) ptr, out(reg32) ret"#,
    ),
    (
        "src/float.rs",
        "log2(self) -> f32 {\n        f32_intrinsic!(self, log10",
        "log2(self) -> f32 {\n        f32_intrinsic!(self, log2",
    ),
    (
        "src/float.rs",
        "log2(self) -> f64 {\n        f64_intrinsic!(self, log10",
        "log2(self) -> f64 {\n        f64_intrinsic!(self, log2",
    ),
    // PTX has no scope between a block and the device.
    (
        "src/thread.rs",
        "{ __nvvm_grid_fence() }",
        "{ __nvvm_device_fence() }",
    ),
    (
        "src/atomic.rs",
        "SystemAtomicF32, 4, device",
        "SystemAtomicF32, 4, system",
    ),
    (
        "src/atomic.rs",
        "SystemAtomicF64, 8, device",
        "SystemAtomicF64, 8, system",
    ),
    // Through a glob, any other macros of these names are ambiguous with `core`'s.
    (
        "src/lib.rs",
        "pub use crate::{assert_eq, assert_ne, ",
        "pub use core::{assert_eq, assert_ne};\n    pub use crate::{",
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
        *text = text.replace("\r\n", "\n");
        if path == "src/lib.rs" {
            let start = text.find("extern crate alloc;").ok_or_else(unexpected)?;
            text.replace_range(..start, HEADER);
        }
        for (_, start, ending) in ENDINGS.iter().filter(|(file, ..)| file == path) {
            let start = text.find(start).ok_or_else(unexpected)?;
            text.replace_range(start.., ending);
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
