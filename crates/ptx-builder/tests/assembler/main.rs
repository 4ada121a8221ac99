//! The builder emits only what NVIDIA's assembler takes. The slow tests run it, from `$PTXAS`.

mod ages;
mod modules;
mod refusals;
mod targets;

use std::process::Command;
use std::{env, fs};

use ptx_builder::{Arch, PtxBuilder, Result};

/// Goes on the first line, so that a test's own lines keep their numbers.
const IMPORTS: &str = "#[allow(unused_imports)] use {core::arch::asm, cuda_std::prelude::*};";

fn build_for(arch: Arch, source: &str) -> Result<String> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("mine.rs");
    fs::write(&file, format!("{IMPORTS}{source}")).unwrap();
    let written = PtxBuilder::new(file).arch(arch).build()?;
    Ok(fs::read_to_string(&written[0]).unwrap())
}

fn build(source: &str) -> Result<String> {
    build_for(Arch::default(), source)
}

/// A kernel with `body` on its second line.
fn kernel(body: &str) -> String {
    format!("#[kernel] pub unsafe fn k(p: *mut u32) {{ *p = 1;\n{body};\n*p.add(1) = 2 }}")
}

fn directive<'p>(ptx: &'p str, name: &str) -> &'p str {
    let value = ptx.lines().find_map(|line| line.strip_prefix(name));
    value.unwrap().trim()
}

/// Assembles `ptx` for its own target, or for the oldest that the assembler still has.
fn assemble(ptx: &str) -> std::result::Result<(), String> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("module.ptx");
    fs::write(&file, ptx).unwrap();
    let target: Arch = directive(ptx, ".target").parse().unwrap();
    let output = Command::new(env::var_os("PTXAS").unwrap_or("ptxas".into()))
        .arg(format!("--gpu-name={}", target.max(Arch::Sm75)))
        .arg(&file)
        .current_dir(&directory)
        .output()
        .expect("set PTXAS to NVIDIA's assembler");
    match output.status.success() {
        true => Ok(()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
