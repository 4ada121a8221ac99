//! The builder from outside: Rust goes in, and the PTX or the error is examined.

mod atomics;
mod checked;
mod code;
mod defects;
mod errors;
mod loops;
mod panics;
mod signatures;
mod sources;
mod stepping;
mod variables;

use std::fs;

use ptx_builder::{PtxBuilder, Result};
use ptx_parser::locals;

/// Goes on the first line, so that a test's own lines keep their numbers.
const IMPORTS: &str =
    "#[allow(unused_imports)] use cuda_std::{prelude::*, GpuFloat, address_space};";

/// Without the comments on variables, whose words a search for an instruction would find.
fn try_compile(source: &str) -> Result<String> {
    let ptx = compile_with_variables(source)?;
    let is_kept = |line: &&str| !locals::is_comment(line) && !line.contains("// warplab static");
    Ok(ptx.split_inclusive('\n').filter(is_kept).collect())
}

fn compile_with_variables(source: &str) -> Result<String> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("my kernel.rs");
    fs::write(&file, format!("{IMPORTS}{source}")).unwrap();
    let written = PtxBuilder::new(file).build()?;
    Ok(fs::read_to_string(&written[0]).unwrap())
}

fn compile(source: &str) -> String {
    try_compile(source).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_has(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
    for part in absent {
        assert!(!text.contains(part), "`{part}` should not be in:\n{text}");
    }
}

/// The source line of each instruction that contains `opcode`.
fn source_lines(ptx: &str, opcode: &str) -> Vec<u32> {
    let mut current = 0;
    let mut found = Vec::new();
    for line in ptx.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".loc", _, row, _] => current = row.parse().unwrap(),
            _ if line.contains(opcode) => found.push(current),
            _ => {}
        }
    }
    found
}
