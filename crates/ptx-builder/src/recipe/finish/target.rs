//! Raises a module's `.target` and `.version` to the oldest that have all of its instructions.

use std::collections::HashSet;

use ptx_parser::isa::{self, Age};
use ptx_parser::{Instruction, Module, Operand, Version};

use super::report::Report;
use super::uses::instructions;
use crate::recipe::Arch;

pub struct Target {
    pub arch: Arch,
    version: Version,
}

impl Target {
    pub fn needed_by(ptx: &str, module: &Module) -> Result<Self, Report> {
        let written = header(ptx, ".target ").parse();
        let oldest: Arch = written.expect("LLVM writes the target that it was given");
        let mut candidates: Vec<_> = Arch::all().filter(|&arch| arch >= oldest).collect();
        let mut version = module.version;
        let mut seen = HashSet::new();
        let all = module.functions.iter().flat_map(instructions);
        for instruction in all.filter(|instruction| seen.insert(kind(instruction))) {
            for age in isa::ages(instruction) {
                let so_far = candidates[0];
                candidates.retain(|arch| arch.has(age));
                if candidates.is_empty() {
                    return Err(conflict(instruction, age, so_far));
                }
                version = version.max(age.version);
            }
        }
        let arch = candidates[0];
        let version = version.max(arch.version());
        Ok(Self { arch, version })
    }

    pub fn write_into(&self, ptx: &str) -> String {
        let replace = |ptx: &str, directive: &str, value: String| {
            let old = format!("{directive}{}", header(ptx, directive));
            ptx.replacen(&old, &format!("{directive}{value}"), 1)
        };
        let ptx = replace(ptx, ".version ", self.version.to_string());
        replace(&ptx, ".target ", self.arch.to_string())
    }
}

/// All that an instruction's age depends on, so that each kind is looked up once.
fn kind(instruction: &Instruction) -> (&str, usize, Vec<&String>) {
    // LLVM's own registers are too many to look up, and end in a number after one or two letters.
    let special = (instruction.operands.iter()).filter_map(|operand| match operand {
        Operand::Name(name) if name.trim_end_matches(char::is_numeric).len() > 3 => Some(name),
        _ => None,
    });
    let count = instruction.operands.len();
    (&instruction.opcode, count, special.collect())
}

/// The first value of one of the directives with which a module begins.
fn header<'p>(ptx: &'p str, directive: &str) -> &'p str {
    let values = ptx.lines().find_map(|line| line.strip_prefix(directive));
    values
        .and_then(|values| values.split(',').next())
        .unwrap_or_default()
}

fn conflict(instruction: &Instruction, age: &Age, arch: Arch) -> Report {
    let owners: Vec<_> = age.only_on.iter().map(|own| format!("sm_{own}a")).collect();
    let needs = match owners.is_empty() {
        true => format!("needs sm_{} or later", age.target),
        false => format!("exists only on {}", owners.join(", ")),
    };
    Report::new(
        format!(
            "`{}` {needs}, but the rest of the module needs {arch}",
            instruction.opcode
        ),
        Some(instruction.line),
        "give each architecture's kernels a module of their own",
    )
}
