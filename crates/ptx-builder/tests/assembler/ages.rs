//! Holds the table of instructions' ages to the assembler: each sample assembles for the target and
//! version that the table gives, and for neither the target nor the version before.

use ptx_parser::{Statement, isa};

use crate::assemble;

/// Each architecture's name, and ten times the first version of PTX that has it.
const TARGETS: [(&str, u32); 16] = [
    ("35", 71),
    ("50", 71),
    ("52", 71),
    ("53", 71),
    ("60", 71),
    ("61", 71),
    ("70", 71),
    ("72", 71),
    ("75", 71),
    ("80", 71),
    ("86", 71),
    ("89", 78),
    ("90", 78),
    ("90a", 80),
    ("100", 86),
    ("100a", 86),
];

fn module(target: &str, version: u32, sample: &str) -> String {
    let (major, minor) = (version / 10, version % 10);
    format!(
        ".version {major}.{minor}\n.target sm_{target}\n.address_size 64\n.visible .entry k() {{
        .reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 d; .reg .f32 f;\n{sample};\nret; }}"
    )
}

fn check(sample: &str) -> Result<(), String> {
    let parsed = ptx_parser::parse(&module("35", 71, sample)).map_err(|error| error.cause)?;
    let mut ages = Vec::new();
    for statement in parsed.functions[0].body.iter().flatten() {
        if let Statement::Instruction(instruction) = statement {
            let name = instruction.opcode.split('.').next().unwrap();
            assert!(
                isa::is_instruction(name) && !isa::is_malformed(&instruction.opcode),
                "{sample}"
            );
            ages.extend(isa::ages(instruction));
        }
    }
    let has_all = |(name, _): &(&str, u32)| {
        let number = name.trim_end_matches('a').parse().unwrap();
        ages.iter().all(|age| match age.only_on.is_empty() {
            true => age.target <= number,
            false => name.ends_with('a') && age.only_on.contains(&number),
        })
    };
    let index = TARGETS.iter().position(has_all).unwrap();
    let (target, first_version) = TARGETS[index];
    let versions = ages
        .iter()
        .map(|age| age.version.major * 10 + age.version.minor);
    let version = versions.fold(first_version, u32::max);
    assemble(&module(target, version, sample))?;

    if let Some((older, _)) = TARGETS[..index].last()
        && assemble(&module(older, 90, sample)).is_ok()
    {
        return Err(format!("sm_{older} has it too"));
    }
    if version > first_version && assemble(&module(target, version - 1, sample)).is_ok() {
        return Err(format!("the version before {version} has it too"));
    }
    Ok(())
}

#[test]
#[ignore = "needs NVIDIA's assembler"]
fn each_sample_gets_the_oldest_header_that_assembles() {
    let samples = include_str!("samples.txt").lines();
    let faults: Vec<_> = samples
        .filter_map(|sample| Some(format!("{sample}: {}", check(sample).err()?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
