//! The architecture and the version of PTX that brought each instruction.

use std::sync::LazyLock;

use super::lines;
use super::pattern::Pattern;
use crate::{Instruction, Operand, Version};

/// What one feature of an instruction needs.
pub struct Age {
    /// The oldest architecture that has it: 75 for `sm_75`.
    pub target: u32,
    /// If any, the only architectures that have it, and only under their suffix: 90 for `sm_90a`.
    pub only_on: Vec<u32>,
    pub version: Version,
    pattern: Pattern,
}

static AGES: LazyLock<Vec<Age>> = LazyLock::new(|| {
    let ages = lines(include_str!("ages.txt")).map(Age::read);
    ages.collect::<Option<_>>()
        .expect("the table is well formed")
});

impl Age {
    fn read(line: &str) -> Option<Self> {
        let (targets, rest) = line.split_once(' ')?;
        let (version, pattern) = rest.split_once(' ')?;
        let (major, minor) = version.split_once('.')?;
        let specific = |target: &str| target.strip_suffix('a')?.parse().ok();
        let only_on: Vec<_> = targets.split('|').filter_map(specific).collect();
        Some(Self {
            target: only_on.first().copied().or(targets.parse().ok())?,
            only_on,
            version: Version {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
            },
            pattern: Pattern::new(pattern),
        })
    }
}

/// Everything that an opcode needs. One that `sm_35` had in PTX 4.0 needs nothing.
pub fn ages_of_opcode(opcode: &str) -> impl Iterator<Item = &'static Age> {
    AGES.iter().filter(|age| age.pattern.is_part_of(opcode))
}

/// Everything that an instruction needs, for its opcode and for its operands.
pub fn ages(instruction: &Instruction) -> Vec<&'static Age> {
    let (opcode, operands) = (&instruction.opcode, &instruction.operands);
    let counted = format!("{opcode}.operands={}", operands.len());
    let mut found: Vec<_> = ages_of_opcode(&counted).collect();
    for operand in operands {
        if let Operand::Name(register) = operand
            && register.starts_with('%')
        {
            found.extend(ages_of_opcode(register));
        }
    }
    found
}
