//! Asks NVIDIA's assembler, `ptxas`, which of many instructions it accepts.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

#[derive(Debug, thiserror::Error)]
#[error("cannot run ptxas: {0}")]
pub struct NoAssembler(std::io::Error);

/// What `ptxas` prints if it refuses a module.
pub fn complaint(ptxas: &Path, ptx: &str) -> Result<Option<String>> {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("fuzz.ptx");
    fs::write(&source, ptx)?;
    let output = Command::new(ptxas)
        .args(["-arch=sm_90", "-o"])
        .args([&source.with_extension("cubin"), &source])
        .output()
        .map_err(NoAssembler)?;
    let printed = String::from_utf8_lossy(&output.stderr);
    Ok((!output.status.success()).then(|| printed.into_owned()))
}

/// The complaint about each instruction that is refused when it stands between `head` and `}`.
pub fn refusals<'a>(
    ptxas: &Path,
    head: &str,
    instructions: &[&'a str],
) -> Result<BTreeMap<&'a str, String>> {
    let ptx = format!("{head}{}\n}}\n", instructions.join("\n"));
    let Some(printed) = complaint(ptxas, &ptx)? else {
        return Ok(BTreeMap::new());
    };
    let first_line = head.lines().count() + 1;
    let mut refused: BTreeMap<_, _> = printed
        .lines()
        .filter_map(|line| {
            let (number, message) = line.split_once(", line ")?.1.split_once("; ")?;
            let index = number.parse::<usize>().ok()?.checked_sub(first_line)?;
            let instruction = *instructions.get(index)?;
            (!message.starts_with("warning")).then(|| (instruction, message.to_owned()))
        })
        .collect();

    // One error can hide others, and some name no line.
    let mut rest = instructions.to_vec();
    rest.retain(|instruction| !refused.contains_key(instruction));
    if !refused.is_empty() {
        refused.extend(refusals(ptxas, head, &rest)?);
    } else if let [only] = instructions {
        refused.insert(only, printed);
    } else {
        anyhow::ensure!(!rest.is_empty(), "ptxas refuses an empty kernel: {printed}");
        for half in rest.chunks(rest.len().div_ceil(2)) {
            refused.extend(refusals(ptxas, head, half)?);
        }
    }
    Ok(refused)
}
